import Box from '@mui/material/Box';
import Button from '@mui/material/Button';
import type { ReactNode } from 'react';
import type { FailureGroup } from '../../../core/contract/api/failures.ts';
import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { failureHeading, inputText, lineIntro, otherFailuresText } from '../../../core/formats/failures.ts';
import { hasEnded } from '../../../core/model/job-state.ts';
import { mayActOn, type Permission } from '../../../core/model/roles.ts';
import { taskIdText } from '../../../core/model/task-state.ts';
import { api } from '../../api/call.ts';
import { useApi } from '../../api/queries.ts';
import { attempt } from '../../app/attempt.ts';
import { useConsole } from '../../app/console-context.ts';
import { matching } from '../../ui/grid/list-source.ts';
import { Row, Section } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Code, Muted } from '../../ui/text.tsx';
import { openTask } from '../tasks/open.ts';
import { fixesFor, workDirectoryHint } from './failure-fixes.ts';

const mostCanceledShown = 5;

function Group({ job, group }: { job: JobRow; group: FailureGroup }): ReactNode {
  const { caller } = useConsole().summary;
  const isOver = hasEnded(job.state);
  const canRequeue = group.rerunnable && job.type === 'Batch' && (isOver || ['Queued', 'Running'].includes(job.state));
  const offers = (permission: Permission): boolean => canRequeue && mayActOn(caller, job.owner, permission);
  const fixes = offers('administerJobs') && isOver ? fixesFor(job, group) : [];
  const requeue = (): Promise<void> => api('tasks.requeue', { ...group.example, alike: true });
  return (
    <Box
      component="li"
      sx={{
        display: 'flex',
        flexWrap: 'wrap',
        alignItems: 'center',
        columnGap: 2,
        py: 0.75,
        borderTop: 1,
        borderColor: 'divider',
      }}
    >
      <Box sx={{ flex: '1 1 320px', overflowWrap: 'anywhere' }}>
        <strong>{failureHeading(group)}</strong>
        {lineIntro(group)}
        <Code>{group.lastLine}</Code>
        {group.input !== null && <Muted>{`${group.count > 1 ? 'First with' : 'With'} ${inputText(group)}`}</Muted>}
        {group.needsWorkDirectory && <Muted>{workDirectoryHint}</Muted>}
      </Box>
      <Row>
        <Button onClick={() => openTask(group.example)}>{group.count > 1 ? 'View Example' : 'View Task'}</Button>
        {fixes.map(({ title, open }) => (
          <Button key={title} onClick={() => void attempt(open)}>
            {title}…
          </Button>
        ))}
        {offers('operateJobs') && (
          <Button onClick={() => void attempt(requeue)}>{group.count > 1 ? 'Requeue These' : 'Requeue'}</Button>
        )}
      </Row>
    </Box>
  );
}

/** The first of the tasks that did not run, each with its reason. */
function CanceledTasks({ jobId }: { jobId: number }): ReactNode {
  const filters = matching({ state: 'Canceled' });
  const page = useApi('tasks.list', { jobId, expand: false, filters, limit: mostCanceledShown }).data;
  return page?.rows.map(({ task, name, errorMessage }) => (
    <Muted
      key={task}
    >{`Task ${taskIdText({ jobId, task })}${name && ` (${name})`} was canceled. ${errorMessage}`}</Muted>
  ));
}

/** Why a job's sub-tasks failed, with what can be done about each cause. */
export function FailureGroups({ job }: { job: JobRow }): ReactNode {
  const query = useApi('failures.list', { jobId: job.id });
  return (
    <Section title="Failures">
      <Loaded query={query}>
        {({ groups, others }) => (
          <>
            <Box component="ul" aria-label="Failures" sx={{ m: 0, p: 0 }}>
              {groups.map((group, place) => (
                <Group key={place} job={job} group={group} />
              ))}
            </Box>
            {others > 0 && <Muted>{otherFailuresText(others)} The Tasks tab lists them all.</Muted>}
            {job.canceled > 0 && <CanceledTasks jobId={job.id} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}
