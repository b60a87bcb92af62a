import Tune from '@mui/icons-material/Tune';
import { clusterParameters } from '../../../core/model/cluster-parameters.ts';
import { api } from '../../api/call.ts';
import type { Feature, SearchHit } from '../../app/feature.ts';
import { goTo } from '../../app/navigation.ts';
import { may } from '../../../core/model/roles.ts';
import { deferred } from '../../ui/deferred.tsx';
import { pages } from './pages.ts';

function goToSettings(page: string): void {
  goTo({ view: 'settings', params: { page } });
}

/** Finds a parameter by its label, or by the name that scripts give it. */
async function search(text: string): Promise<SearchHit[]> {
  if (text.length < 3 || !may((await api('cluster.summary', {})).caller, 'administer')) return [];
  return Object.entries(pages).flatMap(([page, sections]) =>
    Object.values(sections)
      .flat()
      .filter((name) => `${name} ${clusterParameters[name].label}`.toLowerCase().includes(text.toLowerCase()))
      .map((name) => ({
        label: clusterParameters[name].label,
        note: page,
        icon: Tune,
        open: () => goToSettings(page),
      })),
  );
}

const entries = Object.keys(pages).map((page) => ({ label: page, params: { page } }));

export const settings: Feature = {
  views: [
    {
      id: 'settings',
      area: 'Configuration',
      title: 'Cluster Settings',
      icon: Tune,
      permission: 'administer',
      component: deferred(() => import('./settings-view.tsx')),
      wide: true,
      tree: () => Promise.resolve([{ label: 'Cluster Settings', children: entries }]),
    },
  ],
  search,
  actions: [
    {
      id: 'settings.policy',
      label: 'Job Scheduler Configuration',
      icon: Tune,
      menu: 'Options',
      permission: 'administer',
      run: () => goToSettings('Scheduler Policy'),
    },
  ],
};
