import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { ActionButtons } from '../../ui/action-buttons.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Status } from '../../ui/status.tsx';
import { JobTabs } from './job-tabs.tsx';
import { jobSubject, jobTitle } from './subject.ts';

export default function JobDialog({ jobId }: { jobId: number }): ReactNode {
  const job = useApi('jobs.get', { jobId }).data;
  return (
    <Dialog
      title={jobTitle(job ?? { id: jobId, name: '' })}
      size="large"
      badge={job && <Status state={job.state} />}
      controls={job && <ActionButtons subject={jobSubject} row={job} />}
    >
      <JobTabs jobId={jobId} first="Progress" />
    </Dialog>
  );
}
