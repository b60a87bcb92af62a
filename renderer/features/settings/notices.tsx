import Button from '@mui/material/Button';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { goTo } from '../../app/navigation.ts';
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

export function BackupNotice(): ReactNode {
  return (
    <Notice>
      A backup holds every credential, so only the owner makes or restores one, on the head node:{' '}
      <Code>drover backup</Code> and <Code>drover restore</Code>.
    </Notice>
  );
}
