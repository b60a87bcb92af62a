import DataObject from '@mui/icons-material/DataObject';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';

export const clusterVariables: Feature = {
  views: [
    {
      id: 'cluster-variables',
      area: 'Configuration',
      title: 'Cluster Variables',
      icon: DataObject,
      permission: 'administer',
      component: deferred(() => import('./variables-view.tsx')),
      wide: true,
    },
  ],
};
