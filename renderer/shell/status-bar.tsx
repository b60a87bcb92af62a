import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import { counted } from '../../core/model/wording.ts';
import { useConnection } from '../api/connection.ts';
import { useConsole } from '../app/console-context.ts';
import { numberText } from '../ui/format.ts';
import { Row, Spacer } from '../ui/layout.tsx';
import { Status } from '../ui/status.tsx';

export function StatusBar(): ReactNode {
  const { summary, parameters } = useConsole();
  const { name, nodes, cores, jobs, tasks, caller } = summary;
  const connected = useConnection() === 'connected';
  return (
    <Row
      as="footer"
      sx={{
        gap: 2.5,
        height: 26,
        flexShrink: 0,
        px: 1.5,
        fontSize: 12,
        whiteSpace: 'nowrap',
        color: 'text.secondary',
        bgcolor: 'background.chrome',
        borderTop: 1,
        borderColor: 'divider',
      }}
    >
      <Status state={connected ? 'OK' : 'Warning'}>{connected ? `Connected to ${name}` : 'Reconnecting'}</Status>
      <span>{`${numberText(nodes.byState.Online ?? 0)} of ${counted(nodes.total, 'node')} online`}</span>
      {nodes.unreachable > 0 && <Status state="Unreachable">{`${numberText(nodes.unreachable)} unreachable`}</Status>}
      <span>{`${numberText(cores.busy)} of ${counted(cores.busy + cores.idle, 'core')} busy`}</span>
      <span>{`Jobs: ${numberText(jobs.Running ?? 0)} running, ${numberText(jobs.Queued ?? 0)} queued`}</span>
      <span>{`Tasks: ${numberText(tasks.running)} running, ${numberText(tasks.queued)} queued`}</span>
      <Spacer />
      {parameters.SchedulerDebugLogEnabled && <Status state="Warning">Debug logging</Status>}
      <Typography variant="inherit" noWrap>{`Signed in as ${caller.name} (${caller.role})`}</Typography>
    </Row>
  );
}
