import Tune from '@mui/icons-material/Tune';
import { lazy } from 'react';
import type { Feature } from '../../app/feature.ts';
import { goTo } from '../../app/navigation.ts';

export const schedulerPolicy: Feature = {
  views: [
    {
      id: 'scheduler-policy',
      area: 'Configuration',
      title: 'Scheduler Policy',
      icon: Tune,
      permission: 'administer',
      component: lazy(() => import('./policy-view.tsx')),
    },
  ],
  actions: [
    {
      id: 'policy.open',
      label: 'Job Scheduler Configuration',
      icon: Tune,
      menu: 'Options',
      permission: 'administer',
      run: () => goTo({ view: 'scheduler-policy' }),
    },
  ],
};
