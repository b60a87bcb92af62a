import FactCheckOutlined from '@mui/icons-material/FactCheckOutlined';
import MonitorHeartOutlined from '@mui/icons-material/MonitorHeartOutlined';
import PlaylistPlay from '@mui/icons-material/PlaylistPlay';
import { diagnosticTests, runStates } from '../../../core/model/diagnostics.ts';
import { api } from '../../api/call.ts';
import type { Feature, TreeEntry } from '../../app/feature.ts';
import { groupBy } from '../../app/group-by.ts';
import { deferred } from '../../ui/deferred.tsx';
import { matching } from '../../ui/grid/list-source.ts';
import { diagnosticActions } from './actions.ts';
import { outcomes } from './outcomes.ts';

function testTree(): Promise<TreeEntry[]> {
  const all = Object.values(diagnosticTests);
  const suites = groupBy(all, ({ suite }) => suite);
  const children = [...suites].map(([suite, { length }]) => ({ label: suite, params: { suite }, count: length }));
  return Promise.resolve([{ label: 'Tests', params: {}, count: all.length, children }]);
}

async function runTree(): Promise<TreeEntry[]> {
  const children = await Promise.all(
    runStates.map(async (state) => {
      const { total } = await api('diagnostics.runs', { filters: matching({ state }), limit: 0 });
      return { label: state, params: { state }, count: total };
    }),
  );
  return [{ label: 'Test Runs', params: {}, count: children.reduce((sum, { count }) => sum + count, 0), children }];
}

function resultTree(): Promise<TreeEntry[]> {
  const children = Object.keys(outcomes).map((outcome) => ({ label: outcome, params: { outcome } }));
  return Promise.resolve([{ label: 'Results by Node', params: {}, children }]);
}

const inArea = { area: 'Diagnostics', permission: 'administer' } as const;

export const diagnostics: Feature = {
  views: [
    {
      ...inArea,
      id: 'tests',
      title: 'Tests',
      icon: MonitorHeartOutlined,
      component: deferred(() => import('./tests-view.tsx')),
      tree: testTree,
    },
    {
      ...inArea,
      id: 'test-runs',
      title: 'Test Runs',
      icon: PlaylistPlay,
      component: deferred(() => import('./runs-view.tsx')),
      tree: runTree,
    },
    {
      ...inArea,
      id: 'test-results',
      title: 'Results by Node',
      icon: FactCheckOutlined,
      component: deferred(() => import('./results-view.tsx')),
      tree: resultTree,
    },
  ],
  actions: diagnosticActions,
};
