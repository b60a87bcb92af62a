import { nextNodeState, type NodeStep } from '../../model/node.ts';
import { Refusal } from '../../model/refusal.ts';
import { counted } from '../../model/wording.ts';
import type { Operations } from '../logs/operations.ts';
import type { Journal } from '../services.ts';
import type { ClusterNode } from './cluster-node.ts';
import { describeHardware } from './discovery.ts';
import type { Nodes } from './nodes.ts';

/** Takes nodes through their states, each step an operation in the operations log. */
export class NodeLife {
  readonly #journal: Journal;
  readonly #nodes: Nodes;
  readonly #operations: Operations;

  constructor(journal: Journal, nodes: Nodes, operations: Operations) {
    this.#journal = journal;
    this.#nodes = nodes;
    this.#operations = operations;
    journal.on('unitsReleased', ({ node }) => this.#finishDraining(nodes.get(node)));
    journal.on('attemptEnded', ({ attempt, outcome }) => {
      if (outcome?.type !== 'unstartable' || outcome.fault !== 'node') return;
      const message = `The node is set aside because it could not start a task. ${outcome.message} Mend that, then take it offline and bring it online.`;
      nodes.setProblem(nodes.get(attempt.node), 'start', { health: 'Error', message });
    });
  }

  provision(node: ClusterNode): void {
    const operations = this.#operations;
    const id = operations.begin({
      name: `Assigning template ${node.template} to node ${node.name}`,
      node: node.name,
      provisions: true,
    });
    this.#nodes.move(node, 'provision');
    operations.note(id, `The node manager, version ${node.version}, has connected.`);
    operations.note(id, describeHardware(node.hardware));
    operations.note(id, `The node is in the groups ${node.groups.join(', ')}.`);
    this.#nodes.move(node, 'provisioned');
    this.#nodes.move(node, 'online');
    operations.note(id, 'Provisioning is complete, and the node is Online.');
    operations.end(id, 'Committed');
  }

  bringOnline(names: string[], by: string): void {
    for (const node of this.#ableTo(names, 'online', 'Offline', 'brought online')) {
      this.#nodes.setProblem(node, 'start', null);
      this.#nodes.move(node, 'online');
      this.#operations.record({ name: `Bringing node ${node.name} online`, node: node.name, operator: by });
    }
  }

  takeOffline(names: string[], force: boolean, by: string): void {
    // Forcing also hurries a node that is already draining.
    const hurried = new Set(
      names.map((name) => this.#nodes.get(name)).filter(({ state }) => force && state === 'Draining'),
    );
    const others = names.filter((name) => !hurried.has(this.#nodes.get(name)));
    for (const node of [...this.#ableTo(others, 'drain', 'Online', 'taken offline'), ...hurried]) {
      node.operationId ??= this.#operations.begin({
        name: `Taking node ${node.name} offline`,
        node: node.name,
        operator: by,
      });
      if (node.state === 'Online') this.#nodes.move(node, 'drain');
      if (node.coresInUse > 0) {
        this.#operations.note(
          node.operationId,
          `${force ? 'Ending' : 'Waiting for'} the work on ${counted(node.coresInUse, 'core')}.`,
        );
      }
      if (force) this.#journal.emit('nodeEvicted', { node, message: `Node ${node.name} was taken offline by ${by}.` });
      this.#finishDraining(node);
    }
  }

  #ableTo(names: string[], step: NodeStep, needed: string, done: string): ClusterNode[] {
    const nodes = [...new Set(names.map((name) => this.#nodes.get(name)))];
    const unable = nodes.find(({ state }) => nextNodeState(state, step) === null);
    if (unable)
      throw new Refusal(
        'conflict',
        `Node ${unable.name} is ${unable.state}. Only a node that is ${needed} can be ${done}.`,
      );
    return nodes;
  }

  #finishDraining(node: ClusterNode): void {
    if (node.state !== 'Draining' || node.coresInUse > 0) return;
    if (node.operationId !== null) this.#operations.end(node.operationId, 'Committed');
    node.operationId = null;
    this.#nodes.move(node, 'drained');
  }
}
