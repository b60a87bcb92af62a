import type { NodeDetail } from '../../../contract/api/nodes.ts';
import { command } from '../../command.ts';
import { fieldsOf, prose, tableLines, timeText, viewLines, type Field } from '../../layout.ts';
import { textFilter } from '../../lists.ts';
import { mistake } from '../../mistakes.ts';
import { count, flag } from '../../options.ts';
import { historyColumns } from './history.ts';
import { nodeColumns } from './list.ts';

function briefFields(node: NodeDetail): Field[] {
  return [
    ...fieldsOf(nodeColumns, node),
    ['Health', node.health],
    ['Health Message', prose(node.healthMessage)],
    ['Node Groups', node.groups],
    ['Operating System', node.system],
    ['Processor', node.processor],
    ['Memory', `${node.memoryMb} MB`],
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
    ['Template', node.template],
    ['OperatingSystem', node.system],
    ['Processor', node.processor],
    ['Gpus', node.gpus.join(',')],
    ['CpuUsage', node.cpuPercent],
    ['MemoryUsed', node.memoryUsedMb],
    ['FreeDiskSpace', node.diskFreeMb],
    ['Version', node.version],
    ['DiscoveryTime', timeText(node.discoveryTime)],
  ];
}

const useCores = 'Use "drover node listcores" for what runs now, and "job view JOB" for where a job ran.';

export const view = command({
  summary: 'Show a node.',
  operands: ['NODE'],
  options: {
    detailed: flag('Show every property.'),
    history: flag('List what was done to the node instead.'),
    lastrows: count('N', 'With /history, how many rows. Unset, 100.', [1, 100_000]),
  },
  refuses: { jobhistory: useCores, taskhistory: useCores, when: useCores },
  examples: ['drover node view NODE01 /detailed'],
  async run({ operands: [name = ''], options, show }, { api }) {
    if (options.lastrows && !options.history)
      throw mistake('/lastrows limits the history. Add /history, or leave it out.');
    const node = await api('nodes.get', { name });
    if (!options.history)
      return show(node, () => viewLines(options.detailed ? detailedFields(node) : briefFields(node)));
    const { rows } = await api('logs.operations', { filters: textFilter('node', node.name), limit: options.lastrows });
    return show(rows, () => tableLines(historyColumns, rows));
  },
});
