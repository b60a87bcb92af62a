import Checklist from '@mui/icons-material/Checklist';
import { lazy } from 'react';
import type { Feature } from '../../app/feature.ts';

export const toDo: Feature = {
  views: [
    {
      id: 'to-do',
      area: 'Configuration',
      title: 'To-do List',
      icon: Checklist,
      permission: 'administer',
      component: lazy(() => import('./to-do-view.tsx')),
    },
  ],
};
