import Button from '@mui/material/Button';
import type { ReactNode } from 'react';
import { api } from '../../api/call.ts';
import { useApi } from '../../api/queries.ts';
import { useMay } from '../../app/console-context.ts';
import { goTo } from '../../app/navigation.ts';
import { confirm } from '../../ui/confirm.tsx';
import { timeText } from '../../ui/format.ts';
import { Banner } from '../../ui/notice.tsx';

function release(): void {
  confirm({
    title: 'Release the restored cluster?',
    consequence:
      'The held jobs run, even the tasks that ended after the backup was made. Users, passwords and invitations work as they did then. First cancel or remove those that must not.',
    confirmLabel: 'Release',
    async run() {
      await api('backup.release', {});
      goTo({ view: 'jobs' });
    },
  });
}

export function RestoreBanner(): ReactNode {
  const review = useApi('backup.review', {}, { enabled: useMay('administer') }).data;
  if (!review) return null;
  const buttons = (
    <>
      <Button onClick={() => goTo({ view: 'restored-jobs' })}>Review Jobs</Button>
      <Button onClick={release}>Release…</Button>
    </>
  );
  return (
    <Banner buttons={buttons}>
      Restored from the backup of {timeText(review.backupTime)}. Its jobs are held and remote users are refused until
      you release it.
    </Banner>
  );
}
