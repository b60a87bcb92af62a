import type { NodeDetail } from '../../../contract/api/nodes.ts';
import { memoryControlText } from '../../../model/node.ts';
import { command } from '../../command.ts';
import { fieldsOf, prose, tableLines, timeText, viewLines, type Field } from '../../output/layout.ts';
import { lastDaysFilter, textFilter } from '../../output/lists.ts';
import { usageError } from '../../parsing/errors.ts';
import { count, flag, type Option } from '../../parsing/options.ts';
import { historyColumns, stayColumns } from './history.ts';
import { nodeColumns } from './list.ts';
import { jobsOn } from './state.ts';

function briefFields(node: NodeDetail): Field[] {
  return [
    ...fieldsOf(nodeColumns, node),
    ['Health', node.health],
    ['Health Message', prose(node.healthMessage)],
    ['Offline Reason', prose(node.offlineReason)],
    ['Node Groups', node.groups],
    ['Operating System', node.system],
    ['Processor', node.processor],
    ['Memory', `${node.memoryMb} MB`],
    ['Memory Control', memoryControlText(node.memoryControl)],
  ];
}

/** Under HPC Pack's raw property names. */
function detailedFields(node: NodeDetail): Field[] {
  return [
    ['Name', node.name],
    ['State', node.state],
    ['Reachable', node.reachable ? 'True' : 'False'],
    ['NumCores', node.cores],
    ['NumSockets', node.sockets],
    ['MemorySize', node.memoryMb],
    ['CpuSpeed', node.cpuSpeedMhz],
    ['NodeGroups', node.groups],
    ...fieldsOf(nodeColumns.slice(-2), node),
    ['Health', node.health],
    ['HealthMessage', prose(node.healthMessage)],
    ['OfflineReason', prose(node.offlineReason)],
    ['Description', prose(node.description)],
    ['Location', node.location],
    ['Template', node.template],
    ['OperatingSystem', node.system],
    ['Processor', node.processor],
    ['Gpus', node.gpus.join(',')],
    ['CpuUsage', node.cpuPercent],
    ['MemoryUsed', node.memoryUsedMb],
    ['MemoryControl', memoryControlText(node.memoryControl)],
    ['FreeDiskSpace', node.diskFreeMb],
    ['Version', node.version],
    ['DiscoveryTime', timeText(node.discoveryTime)],
  ];
}

const when: Option<number> = {
  kind: { type: 'moment' },
  placeholder: 'TIME',
  help: 'With /jobhistory or /taskhistory, only what ran at this time.',
};

export const view = command({
  summary: 'Show a node.',
  operands: ['NODE'],
  options: {
    detailed: flag('Show every property.'),
    history: flag('List what was done to the node instead.'),
    jobhistory: flag('List the jobs that ran on it instead.'),
    taskhistory: flag('List the tasks that ran on it instead.'),
    when,
    lastdays: count('DAYS', 'With /history, how far to look back.'),
    lastrows: count('N', 'With a history, how many rows. Unset, 100.', [1, 100_000]),
  },
  examples: ['drover node view NODE01 /detailed'],
  async run({ operands: [name = ''], options, show }, { api }) {
    const ranHere = options.jobhistory || options.taskhistory;
    if ([options.history, options.jobhistory, options.taskhistory].filter(Boolean).length > 1)
      throw usageError('More than one history is asked for. Keep one.');
    if (options.when && !ranHere)
      throw usageError('/when needs /jobhistory or /taskhistory. Add one, or leave it out.');
    if (options.lastrows && !options.history && !ranHere)
      throw usageError('/lastrows limits the history. Add /history, or leave it out.');
    if (options.lastdays && ranHere) throw usageError('/lastdays goes only with /history. Use /when or /lastrows.');
    const node = await api('nodes.get', { name });
    if (ranHere) {
      const stays = await api('jobs.onNode', {
        node: node.name,
        byTask: options.taskhistory,
        at: options.when,
        limit: options.lastrows,
      });
      return show(stays, () => tableLines(stayColumns, stays));
    }
    if (!options.history) {
      const awaited: Field[] = node.state === 'Draining' ? [['Waiting For', await jobsOn(api, [node.name])]] : [];
      return show(node, () => viewLines(options.detailed ? detailedFields(node) : [...briefFields(node), ...awaited]));
    }
    const filters = [...textFilter('node', node.name), ...lastDaysFilter('startTime', options.lastdays)];
    const { rows } = await api('logs.operations', { filters, limit: options.lastrows });
    return show(rows, () => tableLines(historyColumns, rows));
  },
});
