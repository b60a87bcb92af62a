import Button from '@mui/material/Button';
import type { ReactNode } from 'react';
import { counted, listed } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import { refresh, useApi } from '../../api/queries.ts';
import { goTo } from '../../app/navigation.ts';
import { confirm } from '../../ui/confirm.tsx';
import { timeText } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Code } from '../../ui/text.tsx';

export function WebServicesNotice(): ReactNode {
  const listening = useApi('network.status', {}).data;
  if (listening === undefined) return null;
  if (listening) return <Notice>These are served on {listening.address}, to users who give their password.</Notice>;
  return (
    <Notice severity="warning" buttons={<Button onClick={() => goTo({ view: 'network' })}>Go to Network</Button>}>
      The head node listens on no network address, so nobody can reach these.
    </Notice>
  );
}

function releaseHeldJobs(): void {
  confirm({
    title: 'Release the held jobs?',
    consequence: 'Tasks that ended after the backup was made will run again. First cancel the jobs that must not.',
    confirmLabel: 'Release Jobs',
    run: () => api('backup.release', {}).then(() => refresh()),
  });
}

export function BackupNotice(): ReactNode {
  const review = useApi('backup.review', {}).data;
  if (!review) {
    return (
      <Notice>
        A backup holds every credential, so only the owner makes or restores one, on the head node:{' '}
        <Code>drover backup</Code> and <Code>drover restore</Code>.
      </Notice>
    );
  }
  const ids = review.jobs.map(({ id }) => id);
  return (
    <Notice severity="warning" buttons={<Button onClick={releaseHeldJobs}>Release Jobs…</Button>}>
      The cluster was restored from the backup of {timeText(review.backupTime)}, and holds {counted(ids.length, 'job')}{' '}
      for review{ids.length > 0 && `: ${listed(ids)}`}.
    </Notice>
  );
}
