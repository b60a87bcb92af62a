/** This folder answers questions about jobs and tasks. It changes nothing. */
import type { ParsedInputOf } from '../../../contract/api.ts';
import type { JobDetail, JobRow } from '../../../contract/api/jobs.ts';
import type { Page, Tally } from '../../../contract/list-query.ts';
import type { JobState, JobType } from '../../../model/job-state.ts';
import { readPage, selectList } from '../../kernel/store/list.ts';
import type { RunningParts } from '../attempts/live-attempts.ts';
import { coresOf } from '../state/allocation.ts';
import { noSuchJob } from '../storage/registry.ts';
import { jobSource, readJobs } from './job-list.ts';
import type { Job } from '../state/job.ts';
import { pendingReasonOf } from '../queue/pending-reason.ts';

const onNodes = 'id IN (SELECT job_id FROM grants WHERE node IN (SELECT value FROM json_each(@nodes)))';
const askingForGroup = `EXISTS (SELECT 1 FROM job_settings, json_each(coalesce(inherited -> 'nodeGroups', given -> 'nodeGroups'))
  WHERE job_id = jobs.id AND value = @group COLLATE NOCASE)`;
const selectRow = `SELECT ${selectList(jobSource.columns)} FROM jobs WHERE id = ?`;
const selectTallies = `SELECT state, sum(count) AS total FROM job_tallies
  WHERE type = 'Batch' AND count > 0 AND (@owner IS NULL OR owner = @owner) GROUP BY state`;

export class JobQueries {
  readonly #parts: RunningParts;

  constructor(parts: RunningParts) {
    this.#parts = parts;
  }

  row(id: number): JobRow {
    const row = this.#parts.store.cluster.statement<JobRow>(selectRow).get(id);
    if (!row) throw noSuchJob(id);
    return row;
  }

  detail({ jobId: id, explain }: ParsedInputOf<'jobs.get'>, coreMsOf: (job: Job) => number): JobDetail {
    const job = this.#parts.registry.peek(id);
    if (!job) throw noSuchJob(id);
    const now = Date.now();
    const reason = explain === 'nothing' ? null : pendingReasonOf(job, this.#parts, now);
    const turn = explain === 'all' && reason ? reason.turn : null;
    const latestStart = turn?.latestStart ?? null;
    const estimate = turn && this.#parts.scheduler.estimateStart(id, now);
    const { peakCores, userMs, kernelMs, peakMemoryKb } = job.usage;
    const held = [...job.allocation.nodes.values()].filter(({ units }) => units.size > 0);
    const { cluster } = this.#parts.store;
    const warnings = cluster.column<string>('SELECT warnings FROM jobs WHERE id = ?').get(id);
    return {
      ...this.row(id),
      settings: job.settings,
      warnings: warnings?.match(/[^\n]+/g) ?? [],
      allocatedNodes: cluster.column<string>('SELECT node FROM job_nodes WHERE job_id = ? ORDER BY node').all(id),
      currentAllocation: held.map(({ node, units }) => ({ node, cores: coresOf([...units]) })),
      pendingReason: reason?.text ?? '',
      expectedStart: estimate === null ? latestStart : Math.min(estimate, latestStart ?? Infinity),
      latestStart,
      usage: { coreMs: coreMsOf(job), peakCores, userMs, kernelMs, peakMemoryKb },
    };
  }

  list({ nodes, group, ...query }: ParsedInputOf<'jobs.list'>): Promise<Page<JobRow>> {
    const where = [...(nodes ? [onNodes] : []), ...(group === undefined ? [] : [askingForGroup])];
    const { reader } = this.#parts.store;
    if (where.length === 0) return readJobs(reader, query);
    return readPage(reader, { ...jobSource, where, parameters: { nodes: JSON.stringify(nodes), group } }, query);
  }

  async counts(withCommands: boolean): Promise<{ byTemplate: Tally; commands: number }> {
    const byTemplate = (type: JobType): Promise<Tally> =>
      this.#parts.store.reader.all(
        'SELECT template AS name, sum(count) AS count FROM job_tallies WHERE type = @type AND count > 0 GROUP BY 1 ORDER BY 1',
        { type },
      );
    const [batch, admin] = await Promise.all([byTemplate('Batch'), withCommands ? byTemplate('Admin') : []]);
    return { byTemplate: batch, commands: admin.reduce((sum, { count }) => sum + count, 0) };
  }

  /** Batch jobs only: one owner's, or with null everybody's. */
  countsByState(owner: string | null): Partial<Record<JobState, number>> {
    const tallies = this.#parts.store.cluster.statement<{ state: JobState; total: number }>(selectTallies);
    return Object.fromEntries(tallies.all({ owner }).map(({ state, total }) => [state, total]));
  }
}
