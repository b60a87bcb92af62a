import type { CoreRow } from '../../../contract/api/nodes.ts';
import { indexOf, withIndex } from '../../../model/sweep.ts';
import type { ClusterNode } from '../../nodes/registry/cluster-node.ts';
import type { NodeAllocation } from '../state/allocation.ts';
import type { Job } from '../state/job.ts';

/** What each core of the node is doing. */
export function coreRows(node: ClusterNode, holders: [Job, NodeAllocation][]): CoreRow[] {
  const state = node.isInService ? 'Idle' : 'Offline';
  const rows = Array.from({ length: node.hardware.cores }, (_, core): CoreRow => ({
    node: node.name,
    core,
    state,
    jobId: null,
    task: null,
    subtask: null,
    commandLine: '',
  }));
  const mark = (cores: readonly number[], facts: Partial<CoreRow>): void =>
    cores.forEach((core) => Object.assign(rows[core] ?? {}, facts));
  for (const [job, onNode] of holders) {
    for (const unit of onNode.units) mark(unit.cores, { state: 'JobScheduled', jobId: job.id });
    for (const { units, subtask } of onNode.attempts) {
      const { type, commandLine, worker } = subtask.task.settings;
      mark(
        units.filter((unit) => unit.node === node.name).flatMap((unit) => unit.cores),
        {
          state: subtask.state === 'Running' ? 'TaskRunning' : 'TaskScheduled',
          task: subtask.task.number,
          subtask: type === 'Basic' ? null : subtask.number,
          commandLine: worker ? commandLine : withIndex(commandLine, indexOf(subtask.task.settings, subtask.number)),
        },
      );
    }
  }
  return rows;
}
