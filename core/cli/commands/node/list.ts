import type { CoreRow, NodeRow } from '../../../contract/api/nodes.ts';
import type { Filter } from '../../../contract/list-query.ts';
import { nodeStates } from '../../../model/node.ts';
import { counted } from '../../../model/wording.ts';
import { command } from '../../command.ts';
import { formatOption, prose, rowLines, type Column } from '../../output/layout.ts';
import { allRows, lastDaysFilter, stateOption, statesFrom } from '../../output/lists.ts';
import { usageError } from '../../parsing/errors.ts';
import { jobIdFrom } from '../../parsing/ids.ts';
import { count, flag, text } from '../../parsing/options.ts';
import { historyColumns } from './history.ts';

const listedStates = [...nodeStates, 'Unreachable', 'Incompatible'];
const coreStates = ['Offline', 'Idle', 'JobScheduled', 'ReadyForTask', 'TaskScheduled', 'TaskRunning'];

/** Scripts assume that a node listed as Online can be used, so one that the head cannot use is listed by the cause. */
function listedState({ state, reachable, isIncompatible }: NodeRow): string {
  if (state !== 'Online') return state;
  return !reachable ? 'Unreachable' : isIncompatible ? 'Incompatible' : state;
}

export const nodeColumns: Column<NodeRow>[] = [
  { title: 'Node Name', width: 20, grows: true, value: (node) => node.name },
  { title: 'State', width: 12, value: listedState },
  { title: 'Max', width: 5, value: (node) => node.cores },
  { title: 'Run', width: 5, value: (node) => node.coresInUse },
  {
    title: 'Idle',
    label: 'IdleResourceCount',
    width: 5,
    value: (node) =>
      listedState(node) === 'Online' && node.connected && !node.isSetAside
        ? Math.max(node.cores - node.coresInUse, 0)
        : 0,
  },
  // HPC Pack's word for a node that no weekly schedule takes offline, which is every node here.
  { title: 'Availability', width: 12, value: () => 'AlwaysOn' },
];

const detailedColumns: Column<NodeRow>[] = [
  ...nodeColumns.slice(0, -1),
  { title: 'Health', width: 12, value: (node) => node.health },
  { title: 'Version', width: 8, grows: true, value: (node) => node.version },
  { title: 'Groups', width: 8, grows: true, value: (node) => node.groups },
  {
    title: 'Reason',
    width: 8,
    grows: true,
    value: (node) => prose([node.offlineReason, node.healthMessage].filter(Boolean).join('; ')),
  },
];

const coreColumns: Column<CoreRow>[] = [
  { title: 'Node Processor', width: 20, grows: true, value: ({ node, core }) => `${node} - ${core}` },
  { title: 'State', width: 16, value: (core) => core.state },
  { title: 'Job ID', width: 8, grows: true, value: (core) => core.jobId },
  { title: 'Task ID', width: 8, grows: true, value: ({ task, subtask }) => (subtask ? `${task}.${subtask}` : task) },
  { title: 'CommandLine', width: 22, value: (core) => core.commandLine },
];

export const list = command({
  summary: 'List the nodes.',
  options: {
    group: { ...text('GROUP', 'Only the nodes of this group.'), aliases: ['nodegroup'] },
    state: stateOption(listedStates),
    activeheadnode: flag('Only the head node.'),
    detailed: flag('Also show health, version, groups, and why a node is offline or not healthy.'),
    history: flag('List what was done to the nodes instead, whatever their group and state.'),
    lastdays: count('DAYS', 'With /history, how far to look back.'),
    format: formatOption('table'),
  },
  brief: true,
  examples: ['drover node list /state:Online', 'drover node list /detailed'],
  async run({ options, show }, context) {
    const { api } = context;
    const { format = 'table' } = options;
    if (options.history) {
      const filters: Filter[] = [
        { column: 'node', operator: 'isNotEmpty' },
        ...lastDaysFilter('startTime', options.lastdays),
      ];
      const operations = await allRows((page) => api('logs.operations', { ...page, filters }));
      return show(operations, () => rowLines(format, historyColumns, operations));
    }
    if (options.lastdays) throw usageError('/lastdays limits the history. Add /history, or leave it out.');
    if (options.activeheadnode && options.group)
      throw usageError('/activeheadnode and /group both choose nodes. Keep one.');
    const states = statesFrom(options.state, listedStates);
    const group = options.activeheadnode ? 'HeadNodes' : options.group;
    const found = await allRows((page) => api('nodes.list', { ...page, group }));
    const nodes = found.filter((node) => states?.includes(listedState(node)) ?? true);
    await show(nodes, () => rowLines(format, options.detailed ? detailedColumns : nodeColumns, nodes));
    // HPC Pack's columns list such a node as Online, and scripts parse them, so the note goes to standard error.
    const setAside = nodes.filter((node) => node.isSetAside).length;
    if (setAside > 0 && !options.detailed)
      context.writeError(
        `Set aside, and taking no new task: ${counted(setAside, 'node')}. Add /detailed to see why.\n`,
      );
  },
});

export const listcores = command({
  summary: 'List each core with what it runs.',
  options: {
    jobid: text('JOB', 'Only the cores that this job holds.'),
    state: stateOption(coreStates),
    format: formatOption('table'),
  },
  examples: ['drover node listcores /state:TaskRunning'],
  async run({ options, show }, context) {
    const states = statesFrom(options.state, coreStates);
    const jobId = options.jobid === undefined ? undefined : await jobIdFrom(options.jobid, context);
    const cores = (await context.api('nodes.cores', {})).filter(
      (core) => (states?.includes(core.state) ?? true) && (jobId === undefined || core.jobId === jobId),
    );
    await show(cores, () => rowLines(options.format ?? 'table', coreColumns, cores));
  },
});
