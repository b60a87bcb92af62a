import type { Step } from '../../../contract/api/provisioning.ts';
import { messageOf } from '../../../model/refusal.ts';
import { splitExtensions } from '../../../model/variables/extend.ts';
import { mergeVariables } from '../../../model/variables/merge.ts';
import { listed } from '../../../model/wording.ts';
import type { Services } from '../../kernel/index.ts';
import { outputHeading } from '../../kernel/operations.ts';
import { describeHardware } from '../link/discovery.ts';
import type { SystemCommands } from '../link/system-commands.ts';
import type { ClusterNode } from '../registry/cluster-node.ts';
import type { Nodes } from '../registry/index.ts';
import type { NodeWork, StepsSpec } from '../registry/node-work.ts';
import { failWork, finishWork } from '../work-ends.ts';
import { copyFile } from './copy-file.ts';
import { beginReboot, isBack, resumeReboot } from './reboot.ts';

type StepsWork = NodeWork & StepsSpec;

export interface WorkParts extends Services {
  nodes: Nodes;
  systemCommands: SystemCommands;
}

interface StepResult {
  /** A sentence, or empty if the step succeeded. */
  failure: string;
  output?: Buffer;
  /** The stamp of the file that the step copied. */
  stamp?: string;
}

const outputKeptBytes = 8 * 1024;
/** A step that a restart of the head interrupted is started only once more, because it may be what stops the head. */
const maxStarts = 2;

function describeStep(step: Step): string {
  if (step.description) return step.description;
  switch (step.type) {
    case 'command':
      return `Run ${/^\s*([\w./\\:-]+)(\s|$)/.exec(step.commandLine)?.[1] ?? 'a command'}`;
    case 'copy':
      return `Copy ${step.source} to ${step.destination}`;
    case 'variables':
      return `Set ${listed(Object.keys(step.variables))}`;
    case 'groups':
      return `Add the node to ${listed(step.groups)}`;
    case 'reboot':
      return 'Reboot';
  }
}

/** For example, "Maintenance failed at step 2 (Run apt-get)". */
function describeEnd({ kind, steps, done }: StepsSpec, predicate: string): string {
  const step = steps[done];
  const place = step ? ` at step ${done + 1} (${describeStep(step)})` : '';
  return `${kind === 'provision' ? 'Provisioning' : 'Maintenance'} ${predicate}${place}`;
}

/** Runs provisioning and maintenance steps on nodes, one step at a time on each. */
export class StepRunner {
  readonly #parts: WorkParts;
  readonly #running = new WeakMap<NodeWork, AbortController>();

  constructor(parts: WorkParts) {
    this.#parts = parts;
    for (const node of parts.nodes.all()) if (node.work && 'steps' in node.work) this.#resume(node, node.work);
  }

  cancel(work: NodeWork): void {
    this.#running.get(work)?.abort();
  }

  /** The steps are left half done, so the node is set aside as after a failure. */
  callOff(node: ClusterNode, work: StepsWork, by: string): void {
    this.cancel(work);
    this.#setAside(node, work, `${describeEnd(work, `was called off by ${by}`)}.`, 'To finish it, run');
  }

  /** Starts the next step unless one is running, or finishes the work if none is left. */
  advance(node: ClusterNode, work: StepsWork): void {
    const { nodes, operations } = this.#parts;
    if (work.reboot && isBack(node, work.reboot)) return this.#ended(node, work, { failure: '' });
    if (work.reboot || this.#running.has(work)) return;
    if (!node.reachable) return this.#fail(node, work, `Node ${node.name} is unreachable.`);
    if (!node.link) return;
    const note = (message: string): void => operations.note(work.operationId, message);
    if (work.kind === 'provision' && work.done === 0 && work.starts === 0) {
      nodes.update(node, { variables: {} });
      note(`The node manager, version ${node.version}, has connected.`);
      note(describeHardware(node.hardware));
    }

    const step = work.steps[work.done];
    if (!step) {
      if (work.kind === 'provision') note(`The node is in the groups ${node.groups.join(', ')}.`);
      return finishWork(this.#parts, node);
    }
    if (work.starts === maxStarts) return this.#fail(node, work, 'The head node restarted twice while it ran.');
    const again = work.starts++ > 0 ? ', again because the head node restarted' : '';
    note(`Step ${work.done + 1} of ${work.steps.length}${again}: ${describeStep(step)}`);
    nodes.changed(node);
    this.#start(node, work, step);
  }

  #start(node: ClusterNode, work: StepsWork, step: Step): void {
    const { journal, settings, host, nodes, systemCommands } = this.#parts;
    const signal = this.#markRunning(work);
    const done = (result: StepResult): void => this.#ended(node, work, result);
    switch (step.type) {
      case 'command': {
        const { plain, extensions } = splitExtensions(settings.environment, node.variables);
        const environment = {
          ...mergeVariables(...plain),
          CCP_SCHEDULER: host.settings.name,
          CCP_CLUSTER_NAME: settings.clusterName,
        };
        const onSent = (id: number): void => {
          work.commandId = id;
          nodes.changed(node);
        };
        const command = {
          commandLine: step.commandLine,
          runTimeSeconds: step.timeoutSeconds,
          environment,
          extensions,
          onSent,
        };
        return signal.addEventListener('abort', systemCommands.send(node, command, done));
      }
      case 'copy':
        return void copyFile(step.source, node, step.destination, AbortSignal.any([signal, journal.signal]))
          .then((stamp) => ({ failure: '', stamp }))
          .catch((error: unknown) => ({ failure: messageOf(error).replace(/[^.]$/, '$&.') }))
          .then((result) => journal.post(() => done(result)));
      case 'variables':
        nodes.update(node, { variables: mergeVariables(node.variables, step.variables) });
        return done({ failure: '' });
      case 'groups':
        return done({ failure: this.#addToGroups(node, step.groups) });
      case 'reboot':
        if (node.temporary)
          return done({ failure: 'A temporary node is never rebooted, since others use its machine.' });
        return beginReboot(this.#parts, node, work, (failure) => done({ failure }));
    }
  }

  /** Returns why that failed, or an empty string. */
  #addToGroups(node: ClusterNode, names: string[]): string {
    const { groups } = this.#parts.nodes;
    for (const name of names) {
      const group = groups.find(name) ?? groups.create({ name, description: '', owner: null });
      if (group.owner !== null) return `The group ${group.name} is managed by ${group.owner}.`;
      groups.setMember(group, node, true);
    }
    return '';
  }

  /** A step's command or reboot goes on while the head restarts, so the head waits for its result again. */
  #resume(node: ClusterNode, work: StepsWork): void {
    resumeReboot(this.#parts, node, (failure) => this.#ended(node, work, { failure }));
    if (work.commandId === undefined) return;
    const { systemCommands, operations } = this.#parts;
    const stop = systemCommands.resume(node, work.commandId, (result) => {
      if (result.lost || result.stopped) return this.#ended(node, work, null);
      const note = 'The step ran on while the head node restarted. Its output until then was not kept.';
      if (node.work === work) operations.note(work.operationId, note);
      this.#ended(node, work, result);
    });
    this.#markRunning(work).addEventListener('abort', stop);
  }

  #markRunning(work: StepsWork): AbortSignal {
    const control = new AbortController();
    this.#running.set(work, control);
    return control.signal;
  }

  /** A null result means that the step was interrupted, so it is started again. */
  #ended(node: ClusterNode, work: StepsWork, result: StepResult | null): void {
    this.#running.delete(work);
    delete work.commandId;
    delete work.reboot;
    if (node.work !== work) return;
    if (result) this.#takeResult(node, work, work.steps[work.done]!, result);
    else this.advance(node, work);
  }

  #takeResult(node: ClusterNode, work: StepsWork, step: Step, { failure, output, stamp }: StepResult): void {
    const { operations, nodes } = this.#parts;
    const text = output?.subarray(-outputKeptBytes).toString().trimEnd();
    if (text) operations.note(work.operationId, outputHeading + text, failure ? 'Warning' : 'Information');
    if (failure && !(step.type === 'command' && step.continueOnFailure)) return this.#fail(node, work, failure);
    if (failure) operations.note(work.operationId, `The step failed, which it may. ${failure}`, 'Warning');
    if (stamp) work.copied = { ...work.copied, [work.done]: stamp };
    work.done++;
    work.starts = 0;
    nodes.changed(node);
    this.advance(node, work);
  }

  #fail(node: ClusterNode, work: StepsWork, cause: string): void {
    this.#setAside(node, work, `${describeEnd(work, 'failed')}. ${cause}`, 'Fix that, then run');
  }

  #setAside(node: ClusterNode, work: StepsWork, failure: string, advice: string): void {
    this.#parts.nodes.update(node, { failedPlan: work });
    failWork(this.#parts, node, failure);
    const message = `${failure} ${advice} "drover node retry ${node.name}".`;
    this.#parts.nodes.setProblem(node, 'provisioning', { health: 'Error', message, cause: failure });
  }
}
