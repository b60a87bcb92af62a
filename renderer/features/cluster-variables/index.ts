import DataObject from '@mui/icons-material/DataObject';
import { lazy } from 'react';
import type { Feature } from '../../app/feature.ts';

export const clusterVariables: Feature = {
  views: [
    {
      id: 'cluster-variables',
      area: 'Configuration',
      title: 'Cluster Variables',
      icon: DataObject,
      permission: 'administer',
      component: lazy(() => import('./variables-view.tsx')),
    },
  ],
};
