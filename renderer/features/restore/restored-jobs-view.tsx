import type { ReactNode } from 'react';
import type { RestoreReview } from '../../../core/contract/api/backup.ts';
import type { Filter } from '../../../core/contract/list-query.ts';
import { useApi } from '../../api/queries.ts';
import { matching } from '../../ui/grid/list-source.ts';
import { ViewFrame } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { JobList } from '../jobs/job-list.tsx';
import { stages } from '../jobs/stages.ts';

/** There may be more ids than a filter can list, but every job since the restore has a higher one. */
function heldIn({ jobs }: RestoreReview): Filter[] {
  const lastId = jobs.reduce((highest, { id }) => Math.max(highest, id), 0);
  return [...matching({ state: stages['Active'] }), { column: 'id', operator: '<=', value: lastId }];
}

export default function RestoredJobsView(): ReactNode {
  return (
    <ViewFrame title="Restored Jobs">
      <Loaded query={useApi('backup.review', {})}>
        {(review) => (review ? <JobList filters={heldIn(review)} /> : <Empty text="No restore awaits review." />)}
      </Loaded>
    </ViewFrame>
  );
}
