import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Api } from '../../../core/contract/api.ts';
import type { JobDefinition } from '../../../core/contract/api/jobs.ts';
import type { Order } from '../../../core/contract/node-protocol.ts';
import { writeJobXml } from '../../../core/formats/job-xml/write.ts';
import { TestCluster } from '../../support/cluster.ts';
import { fillStore } from '../../support/large-store.ts';
import type { SimulatedNode } from '../../support/simulated-node.ts';
import { aUser } from '../../support/users.ts';
import { openWebServices, type Send } from '../../support/web-services.ts';
import { writeYearOfJobs } from '../../support/year-of-jobs.ts';
import { Fleet } from '../fleet.ts';
import { racks, Variety, writeLogs } from './data.ts';

export const small = { nodes: 12, ended: 100, queued: 40, tasks: 20, sweep: 100, talks: 10, megabytes: 1, logged: 500 };
export type Scale = typeof small;
export const large: Scale = {
  nodes: 1000,
  ended: 200_000,
  queued: 10_000,
  tasks: 100_000,
  sweep: 1_000_000,
  talks: 5000,
  megabytes: 60,
  logged: 400_000,
};

const owners = ['user1', 'user2', 'user3'];
/** Keeps a job in the queue. */
export const held = { holdUntil: Date.now() + 86_400_000 };

/** A simulated `solve`, or a diagnostic test's probe, runs until it is stopped. Any other command prints a line and succeeds. */
function react(node: SimulatedNode, order: Order): void {
  if (order.type === 'ask') node.outbox.push({ type: 'answer', number: order.number, answer: [], failure: null });
  for (const [id, { launch, stopping }] of node.running) {
    if (/^solve|probe/i.test(launch.commandLine) && !stopping) continue;
    node.outbox.push({ type: 'output', id, offset: 0, base64: btoa(`Attempt ${id} ran on ${node.name}.\n`) });
    node.end(id, 0);
  }
}

/** A cluster with a past, full nodes and a queue. The head's own node is real, and the others are simulated. */
export class World {
  readonly scale: Scale;
  readonly cluster = new TestCluster();
  readonly fleet = new Fleet();
  /** The simulated ones. The first four are the group Spare, which the queue leaves free. */
  readonly nodes: string[];
  readonly tasks: JobDefinition['tasks'];
  /** `BIG` has many tasks and `SWEEP` many sub-tasks; both are held. `TALK` is a sweep with output, and `LOUD` wrote much. */
  readonly jobs = { BIG: 0, SWEEP: 0, TALK: 0, LOUD: 0, RUNNING: 0, WAITING: 0 };
  readonly queue: number[] = [];
  readonly #variety = new Variety();
  web!: { address: string; send: Send };
  /** As user1. */
  userApi!: Api;

  constructor(scale: Scale) {
    this.scale = scale;
    this.nodes = Array.from({ length: scale.nodes }, (_, place) => `NODE${String(place + 1).padStart(4, '0')}`);
    this.tasks = Array.from({ length: scale.tasks }, () => this.#variety.task());
  }

  async build(): Promise<void> {
    const { cluster, scale, jobs } = this;
    writeYearOfJobs(cluster.folder, scale.ended);
    writeLogs(cluster.folder, scale.logged, scale.nodes);
    await cluster.start({ name: 'HEAD', cores: 2 });
    jobs.SWEEP = await fillStore(cluster, { jobs: scale.ended, subtasks: scale.sweep });
    jobs.LOUD = await cluster.submit([{ commandLine: `seq 99999999 | head -c ${scale.megabytes}000000` }]);
    await cluster.ended(jobs.LOUD);

    this.fleet.react = react;
    await this.fleet.join(cluster, scale.nodes, 16);
    this.web = await openWebServices(cluster, { webadmin: 'Administrator' });
    const maintenanceSteps = [{ type: 'command', commandLine: 'true' } as const];
    await cluster.api('nodeTemplates.replace', { name: 'Default', template: { name: 'Default', maintenanceSteps } });
    const sweep = { start: 1, end: scale.talks, step: 1 };
    jobs.TALK = await cluster.submit([{ commandLine: 'echo *', sweep }], { excludedNodes: ['HEAD'] });
    await cluster.ended(jobs.TALK);

    await this.#fillQueue();
    const settings = { name: 'Many tasks', nodeGroups: ['Spare'], ...held };
    jobs.BIG = (await cluster.api('jobs.create', { settings, tasks: this.tasks, submit: true })).jobId;
    writeFileSync(path.join(cluster.scratch, 'big.xml'), writeJobXml({ settings, tasks: this.tasks }));
    // It answers when the history has been counted.
    await cluster.api('reports.read', { report: 'throughput' });
  }

  async remove(): Promise<void> {
    await this.cluster.remove().finally(() => this.fleet.stop());
  }

  async #fillQueue(): Promise<void> {
    const { cluster, nodes, queue } = this;
    await cluster.api('groups.create', { name: 'Spare', nodes: nodes.slice(0, 4) });
    for (const [place, name] of racks.entries())
      await cluster.api('groups.create', {
        name,
        nodes: nodes.slice(4).filter((_, at) => at % racks.length === place),
      });
    const apis = [...(await Promise.all(owners.map((name) => aUser(cluster, { name })))), cluster.api];
    this.userApi = apis[0]!;
    this.jobs.RUNNING = await cluster.submit([{ commandLine: 'solve *', sweep: { start: 1, end: 9999, step: 1 } }], {
      nodeGroups: racks,
      nodeGroupOp: 'Union',
      priority: 4000,
      size: { unit: 'Core', min: 1, max: 4 * nodes.length },
    });
    const definitions = Array.from({ length: this.scale.queued }, () => this.#variety.job()).entries();
    const submitter = async (): Promise<void> => {
      for (const [place, job] of definitions)
        queue[place] = (await apis[place % apis.length]!('jobs.create', { ...job, submit: true })).jobId;
    };
    await Promise.all(Array.from({ length: 64 }, submitter));
    this.jobs.WAITING = await cluster.submit([{ commandLine: 'solve' }], { nodeGroups: ['Rack0'], priority: 0 });
  }
}
