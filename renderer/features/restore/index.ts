import SettingsBackupRestore from '@mui/icons-material/SettingsBackupRestore';
import { api } from '../../api/call.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { RestoreBanner } from './banner.tsx';

const title = 'Restored Jobs';

export const restore: Feature = {
  views: [
    {
      id: 'restored-jobs',
      area: 'Job Management',
      title,
      icon: SettingsBackupRestore,
      permission: 'administer',
      component: deferred(() => import('./restored-jobs-view.tsx')),
      async tree() {
        const review = await api('backup.review', {});
        return review ? [{ label: title, params: {}, count: review.jobs.length }] : [];
      },
    },
  ],
  banner: RestoreBanner,
};
