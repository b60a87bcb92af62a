import type { CoreRow, NodeRow } from '../../contract/api/nodes.ts';
import type { ListQuery, Page, Tally } from '../../contract/list-query.ts';
import { alertKind, testAliases } from '../../model/diagnostics.ts';
import { sweepIndex, withIndex } from '../../model/sweep.ts';
import type { Job } from '../jobs/job.ts';
import { readRowsPage } from '../store/list.ts';
import type { Reader } from '../store/reader.ts';
import type { ClusterNode } from './cluster-node.ts';

const noMetrics = {
  cpuPercent: null,
  memoryUsedMb: null,
  diskFreeMb: null,
  diskTotalMb: null,
  diskBytesPerSecond: null,
  networkBytesPerSecond: null,
};

export function nodeRow(node: ClusterNode): NodeRow {
  const { id, name, state, health, reachable, template, coresInUse, version, discoveryTime } = node;
  const { gpus, ...hardware } = node.hardware;
  const derived = { healthMessage: node.problem?.message ?? '', groups: node.groups.join(','), gpuCount: gpus.length };
  return {
    id,
    name,
    state,
    health,
    reachable,
    isHead: node.isHead,
    hasAlerts: testAliases.some((test) => alertKind(test) in node.problems),
    canRetry: node.failedPlan !== null,
    template,
    coresInUse,
    version,
    discoveryTime,
    ...derived,
    ...hardware,
    ...(node.metrics ?? noMetrics),
  };
}

export function listNodes(reader: Reader, nodes: ClusterNode[], query: ListQuery): Promise<Page<NodeRow>> {
  return readRowsPage(reader, nodes.map(nodeRow), 'name', query);
}

export function tallyOf(names: string[]): Tally {
  return [...Map.groupBy(names, (name) => name)]
    .map(([name, { length }]) => ({ name, count: length }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

export function coreRows(node: ClusterNode, holders: Iterable<Job>): CoreRow[] {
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
  for (const job of holders) {
    const share = job.holding?.shares.get(node.name);
    for (const unit of share?.units ?? []) mark(unit.cores, { state: 'JobScheduled', jobId: job.id });
    for (const { units, subtask } of share?.seated ?? []) {
      const { type, sweep, commandLine } = subtask.task.settings;
      mark(
        units.filter((unit) => unit.node === node.name).flatMap((unit) => unit.cores),
        {
          state: subtask.state === 'Running' ? 'TaskRunning' : 'TaskScheduled',
          task: subtask.task.number,
          subtask: type === 'Basic' ? null : subtask.number,
          commandLine: sweep ? withIndex(commandLine, sweepIndex(sweep, subtask.number)) : commandLine,
        },
      );
    }
  }
  return rows;
}
