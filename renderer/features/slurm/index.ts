import Add from '@mui/icons-material/Add';
import DeleteOutlined from '@mui/icons-material/DeleteOutlined';
import EditOutlined from '@mui/icons-material/EditOutlined';
import FactCheckOutlined from '@mui/icons-material/FactCheckOutlined';
import HubOutlined from '@mui/icons-material/HubOutlined';
import LayersOutlined from '@mui/icons-material/LayersOutlined';
import Undo from '@mui/icons-material/Undo';
import { isWanted } from '../../../core/model/slurm.ts';
import { counted } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import { actionsOn } from '../../app/actions.ts';
import { openDialog } from '../../app/dialogs.ts';
import type { Feature } from '../../app/feature.ts';
import { goTo } from '../../app/navigation.ts';
import { confirm } from '../../ui/confirm.tsx';
import { deferred } from '../../ui/deferred.tsx';
import { allocationSubject, partitionSubject } from './subjects.ts';

const PartitionDialog = deferred(() => import('./partition-dialog.tsx'));
const permission = 'administer';

const partitionActions = actionsOn(partitionSubject, [
  {
    id: 'slurm.edit',
    label: 'Edit…',
    icon: EditOutlined,
    opens: true,
    single: true,
    run: ([partition]) => openDialog(PartitionDialog, { partition }),
  },
  {
    id: 'slurm.check',
    label: 'Check',
    icon: FactCheckOutlined,
    single: true,
    async run([{ name }]) {
      await api('slurm.check', { name });
      goTo({ view: 'slurm-allocations', params: { partition: name } });
    },
  },
  {
    id: 'slurm.remove',
    label: 'Remove…',
    icon: DeleteOutlined,
    single: true,
    run: ([{ name }]) =>
      confirm({
        title: `Remove partition ${name}?`,
        consequence: 'Its allocations are given back to Slurm, and its node group is deleted.',
        confirmLabel: 'Remove',
        ways: { idle: 'Only if no task runs on its nodes', force: 'Requeue the tasks that run on its nodes' },
        run: ({ way }) => api('slurm.remove', { name, force: way === 'force' }),
      }),
  },
]);

const allocationActions = actionsOn(allocationSubject, [
  {
    id: 'slurm.release',
    label: 'Give Back…',
    icon: Undo,
    appliesTo: ({ state }) => isWanted(state),
    run: (rows) =>
      confirm({
        title: `Give ${counted(rows.length, 'allocation')} back to Slurm?`,
        consequence: 'Their tasks are requeued, or fail if they are not rerunnable.',
        confirmLabel: 'Give Back',
        run: () => api('slurm.release', { ids: rows.map(({ id }) => id) }),
      }),
  },
]);

export const slurm: Feature = {
  views: [
    {
      id: 'slurm-partitions',
      area: 'Configuration',
      title: 'Slurm Partitions',
      icon: HubOutlined,
      permission,
      component: deferred(() => import('./partitions-view.tsx')),
    },
    {
      id: 'slurm-allocations',
      area: 'Node Management',
      title: 'Slurm Allocations',
      icon: LayersOutlined,
      permission,
      component: deferred(() => import('./allocations-view.tsx')),
      async tree() {
        const { rows } = await api('slurm.partitions', {});
        const children = rows.map(({ name, running, pending }) => ({
          label: name,
          params: { partition: name },
          count: running + pending,
        }));
        return rows.length === 0 ? [] : [{ label: 'Slurm Allocations', params: {}, children }];
      },
    },
  ],
  actions: [
    {
      id: 'slurm.add',
      label: 'Add Slurm Partition…',
      icon: Add,
      views: ['slurm-partitions', 'slurm-allocations'],
      permission,
      run: () => openDialog(PartitionDialog, {}),
    },
    ...partitionActions,
    ...allocationActions,
  ],
};
