import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import { nodeHealths, nodeStates } from '../../../core/model/node.ts';
import type { Column } from '../../ui/grid/column.ts';
import { Meter, Status } from '../../ui/status.tsx';

export const nodeColumns: Column<NodeRow>[] = [
  { field: 'name', label: 'Name', width: 120, grow: true },
  { field: 'state', label: 'State', type: nodeStates, cell: ({ state }) => <Status state={state} /> },
  { field: 'health', label: 'Health', type: nodeHealths, cell: ({ health }) => <Status state={health} /> },
  { field: 'cores', label: 'Cores', type: 'number', width: 70 },
  { field: 'coresInUse', label: 'In Use', type: 'number', width: 74 },
  {
    field: 'cpuPercent',
    label: 'CPU (%)',
    type: 'number',
    width: 130,
    cell: ({ cpuPercent }) => cpuPercent !== null && <Meter label="CPU usage" percent={cpuPercent} />,
  },
  { field: 'memoryMb', label: 'Memory (MB)', type: 'number' },
  { field: 'groups', label: 'Groups', width: 140, grow: true },
  { field: 'template', label: 'Template', width: 160, hidden: true },
  { field: 'healthMessage', label: 'Health Message', width: 260, hidden: true },
  { field: 'sockets', label: 'Sockets', type: 'number', width: 84, hidden: true },
  { field: 'gpuCount', label: 'GPUs', type: 'number', width: 70, hidden: true },
  { field: 'processor', label: 'Processor', width: 220, hidden: true },
  { field: 'cpuSpeedMhz', label: 'Speed (MHz)', type: 'number', hidden: true },
  { field: 'system', label: 'Operating System', width: 200, hidden: true },
  { field: 'memoryUsedMb', label: 'Memory Used (MB)', type: 'number', width: 140, hidden: true },
  { field: 'diskFreeMb', label: 'Free Disk (MB)', type: 'number', width: 120, hidden: true },
  { field: 'diskBytesPerSecond', label: 'Disk (B/s)', type: 'number', hidden: true },
  { field: 'networkBytesPerSecond', label: 'Network (B/s)', type: 'number', hidden: true },
  { field: 'version', label: 'Version', width: 84, hidden: true },
  { field: 'discoveryTime', label: 'Discovered', type: 'time', hidden: true },
];
