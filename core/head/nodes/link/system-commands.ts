import type { Launch } from '../../../contract/node-protocol.ts';
import type { Outcome, Report } from '../../../contract/node-reports.ts';
import { counter } from '../../kernel/counter.ts';
import type { Services } from '../../kernel/index.ts';
import type { ClusterNode } from '../registry/cluster-node.ts';
import type { Nodes } from '../registry/index.ts';
import { whyNoLink } from './no-link.ts';

type LaunchOption =
  'workDirectory' | 'environment' | 'extensions' | 'account' | 'logon' | 'stdin' | 'stdout' | 'stderr';

interface SystemCommandSpec
  extends Pick<Launch, 'commandLine' | 'runTimeSeconds'>, Partial<Pick<Launch, LaunchOption | 'outputLimitBytes'>> {
  /** Called with all the output so far, each time that more arrives. */
  onOutput?: (output: Buffer) => void;
  /** Called with the command's id, for a sender that stores it to `resume` later. */
  onSent?: (id: number) => void;
}

export interface SystemCommandResult {
  /** Null if the command did not exit by itself. */
  exitCode: number | null;
  /** A sentence that says why the command failed. Empty if it exited with 0. */
  failure: string;
  /** The node never reported the command's end. */
  lost?: boolean;
  /** The command was stopped or came back unstarted, for example by a forced stop of its node. */
  stopped?: boolean;
  /** Its standard output and errors together. */
  output: Buffer;
}

interface SystemCommand extends Pick<SystemCommandSpec, 'onOutput'> {
  node: ClusterNode;
  output: Buffer;
  outputLimitBytes: number;
  isStopping?: boolean;
  done: (result: SystemCommandResult) => void;
}

const defaults = {
  workDirectory: '',
  stdin: '',
  stdout: '',
  stderr: '',
  environment: {},
  account: null,
  graceMs: 1000,
  outputLimitBytes: 1024 * 1024,
  lease: null,
  lane: null,
};

const stopped = { exitCode: null, failure: 'It was stopped.', stopped: true };

function resultOf(outcome: Outcome): Omit<SystemCommandResult, 'output'> {
  switch (outcome.type) {
    case 'exited':
      return {
        exitCode: outcome.exitCode,
        failure: outcome.exitCode === 0 ? '' : `It exited with code ${outcome.exitCode}.`,
      };
    case 'signaled':
      return { exitCode: null, failure: `It was ended by ${outcome.signal}.` };
    case 'stopped':
      if (outcome.cause === 'runTime') return { exitCode: null, failure: 'It ran out of time.' };
      return stopped;
    case 'outputLost':
    case 'workerFailed':
    case 'unstartable':
      return { exitCode: null, failure: outcome.message };
  }
}

/**
 * Runs the head's own commands on nodes, such as provisioning steps, diagnostics and filters. They start as tasks do,
 * but hold no core and are not stored. After a restart of the head, those that no sender resumes are stopped.
 */
export class SystemCommands {
  readonly #live = new Map<number, SystemCommand>();
  readonly #nextNumber: () => number;

  constructor(services: Services, { events }: Nodes) {
    // The counter keeps the name under which it is stored.
    this.#nextNumber = counter(services, 'errand');
    events.on(
      'nodeReachabilityChanged',
      ({ node }) => node.reachable || this.abandon(node, `Node ${node.name} became unreachable.`),
    );
    events.on('nodeRemoved', ({ node }) => this.abandon(node, `Node ${node.name} was deleted.`));
  }

  takeReports(node: ClusterNode, reports: Report[]): void {
    if (this.#live.size > 0) for (const report of reports) this.#take(node, report);
  }

  /**
   * Call when a node connects. Stops the commands that nobody waits for, repeats the stops that may not have arrived,
   * and fails the commands that the node has lost.
   */
  reconcile(node: ClusterNode, heldIds: Set<number>): void {
    for (const id of heldIds) {
      if (id >= 0) continue;
      const command = this.#live.get(id);
      if (!command) node.link?.send({ type: 'stop', id, graceMs: 0 });
      else if (command.isStopping) this.#stop(id);
    }
    this.abandon(node, `Node ${node.name} lost it when its connection broke.`, heldIds);
  }

  /** Call within a change. `done` is called once, also within a change. Returns a function that stops the command. */
  send(node: ClusterNode, { onOutput, onSent, ...order }: SystemCommandSpec, done: SystemCommand['done']): () => void {
    if (!node.link) {
      done({ exitCode: null, failure: whyNoLink(node), output: Buffer.alloc(0) });
      return () => {};
    }
    const id = -this.#nextNumber();
    const launch = { ...defaults, ...order };
    node.link.run(launch, { id, index: null, environment: {}, seat: [{ node: node.name, cores: [], gpus: [] }] });
    onSent?.(id);
    return this.#track(id, { node, outputLimitBytes: launch.outputLimitBytes, onOutput, done });
  }

  /**
   * Waits for a command that was sent before the head restarted, without its earlier output. Call it before the node
   * connects.
   */
  resume(node: ClusterNode, id: number, done: SystemCommand['done']): () => void {
    return this.#track(id, { node, outputLimitBytes: defaults.outputLimitBytes, done });
  }

  #track(id: number, command: Omit<SystemCommand, 'output'>): () => void {
    this.#live.set(id, { ...command, output: Buffer.alloc(0) });
    return () => this.#stop(id);
  }

  #stop(id: number): void {
    const command = this.#live.get(id);
    if (!command) return;
    command.isStopping = true;
    command.node.link?.send({ type: 'stop', id, graceMs: defaults.graceMs });
  }

  #take(node: ClusterNode, report: Report): void {
    const command = 'id' in report ? this.#live.get(report.id) : undefined;
    if (report.type === 'returned') {
      for (const id of report.ids) if (this.#live.get(id)?.node === node) this.#finish(id, stopped);
    } else if (command?.node !== node) return;
    else if (report.type === 'ended') this.#finish(report.id, resultOf(report.outcome));
    else if (report.type === 'output') {
      const kept = command.output.subarray(0, report.offset);
      const more = Buffer.from(report.base64, 'base64').subarray(0, command.outputLimitBytes - kept.length);
      if (more.length === 0) return;
      command.output = Buffer.concat([kept, more]);
      command.onOutput?.(command.output);
    }
  }

  abandon(node: ClusterNode, failure: string, except: Set<number> = new Set()): void {
    const lost = [...this.#live].filter(([id, command]) => command.node === node && !except.has(id));
    for (const [id] of lost) this.#finish(id, { exitCode: null, failure, lost: true });
  }

  #finish(id: number, result: Omit<SystemCommandResult, 'output'>): void {
    const command = this.#live.get(id);
    this.#live.delete(id);
    command?.done({ ...result, output: command.output });
  }
}
