import type { ClusterSummary } from '../../../core/contract/api/cluster.ts';
import { may } from '../../../core/model/roles.ts';
import { api } from '../../api/call.ts';
import type { TreeEntry } from '../../app/feature.ts';
import type { Params } from '../../app/navigation.ts';
import { countOf, stages } from './stages.ts';

function branch(label: string, params: Params, counts: ClusterSummary['jobs']): TreeEntry {
  const children = Object.entries(stages).map(([stage, states]) => ({
    label: stage,
    params: { ...params, stage },
    count: countOf(counts, states),
  }));
  return { label, params, count: countOf(counts), children };
}

export async function jobTree(): Promise<TreeEntry[]> {
  const [{ jobs, myJobs, caller }, { byTemplate, commands }] = await Promise.all([
    api('cluster.summary', {}),
    api('jobs.counts', {}),
  ]);
  const templates = byTemplate.map(({ name, count }) => ({ label: name, params: { template: name }, count }));
  return [
    branch('All Jobs', {}, jobs),
    { ...branch('My Jobs', { owner: 'me' }, myJobs), collapsed: true },
    ...(templates.length > 0 ? [{ label: 'By Job Template', children: templates }] : []),
    ...(may(caller, 'administer') ? [{ label: 'Clusrun Commands', params: { type: 'Admin' }, count: commands }] : []),
  ];
}
