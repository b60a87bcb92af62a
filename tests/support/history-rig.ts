import { vi } from 'vitest';
import { limits } from '../../core/model/limits.ts';
import { HeadRig } from './head-rig.ts';
import type { RawAllocation, RawHistory, RawJob } from './naive-reports.ts';

/** As often as a running head must look at the clock not to take itself to have been off. */
const tickMs = 170_000;

const ms = (column: string): string => `round(unixepoch(${column}, 'subsec') * 1000)`;

const endedJobs = `SELECT Owner AS User, Project, Service, Template, PoolName AS Pool, State AS state, ${ms('SubmitTime')} AS submit,
  ${ms('StartTime')} AS start, ${ms('EventTime')} AS "end", RunTime AS coreMs, KernelCpuTime + UserCpuTime AS cpuMs, MemoryUsed AS memoryKb
  FROM JobHistoryView WHERE Type != 'Admin'`;

/** A head whose clock the test moves, with a record of all that has happened which clean-up does not touch. */
export class HistoryRig extends HeadRig {
  readonly #states: RawHistory['states'] = [];

  /** Call `vi.useFakeTimers({ toFake: ['Date'] })` first. */
  constructor(nodeCores: number[]) {
    super(nodeCores);
    this.head.cluster.services.store.cluster.exec(`PRAGMA synchronous = OFF;
      CREATE TABLE deleted AS SELECT * FROM allocations;
      CREATE TRIGGER remember BEFORE DELETE ON allocations BEGIN INSERT INTO deleted SELECT * FROM allocations WHERE id = old.id; END;
      CREATE VIEW all_allocations AS SELECT * FROM allocations UNION ALL SELECT * FROM deleted;`);
  }

  /** Carries messages until nothing more happens, and notes what the cluster now is. */
  async settle(rateOf: (groups: string[]) => number): Promise<void> {
    for (let round = 0; round < 4; round++) {
      await this.commit();
      for (const wire of this.wires) {
        this.deliverOrders(wire);
        this.deliverReports(wire);
      }
    }
    await this.commit();
    const nodes = this.head.cluster.nodes.all();
    const pools = await this.api('pools.list', {});
    this.#states.push({
      time: Date.now(),
      cores: Object.fromEntries(nodes.map(({ name, hardware }) => [name, hardware.cores])),
      rates: Object.fromEntries(nodes.map(({ name, groups }) => [name, rateOf(groups)])),
      guaranteed: Object.fromEntries(pools.map(({ name, guaranteedCores }) => [name, guaranteedCores])),
    });
  }

  /** Time passes with the head running. */
  async pass(duration: number): Promise<void> {
    const { nodes, services } = this.head.cluster;
    services.store.cluster.pragma('synchronous = OFF');
    for (let left = duration; left > 0; left -= tickMs) {
      vi.setSystemTime(Date.now() + Math.min(left, tickMs));
      await services.journal.change(() => nodes.changed(nodes.get('N0')));
    }
  }

  /** Time passes with the head off. Its nodes are not yet connected afterwards. */
  async sleep(duration: number): Promise<void> {
    vi.setSystemTime(Date.now() + duration);
    await this.crash();
  }

  raw(zone: string): RawHistory {
    const now = Date.now();
    return {
      zone,
      now,
      states: this.#states,
      jobs: this.rows<RawJob>(endedJobs),
      events: this.rows(
        `SELECT NodeName AS node, ${ms('EventTime')} AS time, Event AS event FROM NodeEventHistoryView ORDER BY NodeEventHistoryId`,
      ),
      allocations: this
        .rows<RawAllocation>(`SELECT owner AS User, project AS Project, service_name AS Service, template AS Template,
        pool AS Pool, node, (core_id - 1) % ${limits.coresPerNode} AS core, a.start_time AS start, coalesce(a.end_time, ${now}) AS "end"
        FROM all_allocations a JOIN jobs j ON j.id = job_id WHERE type != 'Admin'`),
    };
  }
}
