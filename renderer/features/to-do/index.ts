import Checklist from '@mui/icons-material/Checklist';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';

export const toDo: Feature = {
  views: [
    {
      id: 'to-do',
      area: 'Configuration',
      title: 'To-do List',
      icon: Checklist,
      permission: 'administer',
      component: deferred(() => import('./to-do-view.tsx')),
      wide: true,
    },
  ],
};
