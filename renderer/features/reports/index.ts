import BarChart from '@mui/icons-material/BarChart';
import PaymentsOutlined from '@mui/icons-material/PaymentsOutlined';
import ShowChart from '@mui/icons-material/ShowChart';
import StorageOutlined from '@mui/icons-material/StorageOutlined';
import { kindOf, reportNames } from '../../../core/model/reports.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { editRates } from './open.ts';

const area = 'Charts and Reports';
const permission = 'administer';

const entries = [
  { label: 'Overview', params: {} },
  ...reportNames.map((report) => ({ label: kindOf(report).title, params: { report } })),
];

export const reports: Feature = {
  views: [
    {
      id: 'charts',
      area,
      title: 'Monitoring Charts',
      icon: ShowChart,
      component: deferred(() => import('./monitoring-view.tsx')),
      wide: true,
    },
    {
      id: 'reports',
      area,
      title: 'Reports',
      icon: BarChart,
      permission,
      component: deferred(() => import('./reports-view.tsx')),
      tree: async () => [{ label: 'Reports', children: entries }],
    },
    {
      id: 'sql',
      area,
      title: 'SQL Queries',
      icon: StorageOutlined,
      permission,
      component: deferred(() => import('./sql/sql-view.tsx')),
      wide: true,
    },
  ],
  actions: [
    {
      id: 'reports.rates',
      label: 'Charge-Back Rates…',
      icon: PaymentsOutlined,
      menu: 'Options',
      views: ['reports'],
      permission,
      run: editRates,
    },
  ],
};
