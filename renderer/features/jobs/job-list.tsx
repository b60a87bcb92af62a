import type { ReactNode } from 'react';
import type { Filter } from '../../../core/contract/list-query.ts';
import { useSelection } from '../../app/selection.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { ListAndDetail } from '../../ui/split.tsx';
import { jobColumns } from './job-columns.tsx';
import { JobTabs } from './job-tabs.tsx';
import { jobSubject } from './subject.ts';

/** The newest first, above the selected one's tasks. */
export function JobList({ filters, nodes }: { filters: Filter[]; nodes?: string[] | undefined }): ReactNode {
  const selection = useSelection(jobSubject);
  const input = { filters, nodes, sort: { column: 'id', descending: true } };
  return (
    <ListAndDetail
      list={
        <ListGrid
          label="Jobs"
          method="jobs.list"
          input={input}
          columns={jobColumns}
          selection={selection}
          searchIn="name"
        />
      }
      detail={selection.only && <JobTabs jobId={selection.only.id} first="Tasks" />}
      hint="Select one job to see its tasks."
    />
  );
}
