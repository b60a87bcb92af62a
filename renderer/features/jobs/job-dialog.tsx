import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { RowDialog } from '../../ui/row-dialog.tsx';
import { JobTabs } from './job-tabs.tsx';
import { jobSubject, jobTitle } from './subject.ts';

export default function JobDialog({ jobId }: { jobId: number }): ReactNode {
  const job = useApi('jobs.get', { jobId }).data;
  return (
    <RowDialog
      title={jobTitle(job ?? { id: jobId, name: '' })}

      subject={jobSubject}
      row={job}
      state={job?.state}
    >
      <JobTabs jobId={jobId} first="Progress" />
    </RowDialog>
  );
}
