import Alert from '@mui/material/Alert';
import Box from '@mui/material/Box';
import { useState, type ReactNode } from 'react';
import type { TaskDetail } from '../../../core/contract/api/tasks.ts';
import { mayActOn } from '../../../core/model/roles.ts';
import { taskProperties } from '../../../core/model/task-properties.ts';
import { totalOf } from '../../../core/model/task-state.ts';
import { useApi } from '../../api/queries.ts';
import { useConsole } from '../../app/console-context.ts';
import { Choice } from '../../ui/controls.tsx';
import { Facts } from '../../ui/facts.tsx';
import { SettingsFacts } from '../../ui/form/settings-facts.tsx';
import { Sheet } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Code, CodeLine } from '../../ui/text.tsx';
import { AttemptOutput } from './attempt-output.tsx';
import { Attempts } from './attempts.tsx';
import { addressOfTask } from './subject.ts';
import { TraceLogs } from './trace-logs.tsx';

export function TaskTabs({ task }: { task: TaskDetail }): ReactNode {
  const { attempts } = task;
  const owner = useApi('jobs.get', { jobId: task.jobId }).data?.owner ?? '';
  const mayRead = mayActOn(useConsole().summary.caller, owner, 'administerJobs');
  const [open, setOpen] = useState('Output');
  const [chosen, choose] = useState<number>();
  const ids = attempts.map(({ id }) => id);
  const attempt = attempts.find(({ id }) => id === chosen) ?? attempts.at(-1);
  const isWhole = task.subtask === null && task.type !== 'Basic';
  // What stands above an attempt's output is that attempt's own.
  const shown = (open === 'Output' && mayRead && attempt) || task;
  const presentCommand = task.nextCommandLine || task.commandLine;

  function showOutput(id: number): void {
    choose(id);
    setOpen('Output');
  }

  const output =
    attempt === undefined ? (
      <Empty text="The task has not run." />
    ) : (
      <AttemptOutput
        task={task}
        attempt={attempt}
        controls={
          ids.length > 1 && (
            <Choice
              label="Attempt"
              options={ids}
              textOf={(id) => `Attempt ${ids.indexOf(id) + 1} of ${ids.length}`}
              value={attempt.id}
              onChange={choose}
            />
          )
        }
      />
    );
  const details = (
    <Sheet>
      {isWhole && (
        <Facts
          of={{
            'Sub-tasks': totalOf(task),
            Waiting: task.queued,
            Running: task.running,
            Finished: task.finished,
            Failed: task.failed,
            Canceled: task.canceled,
          }}
        />
      )}
      <SettingsFacts declared={taskProperties} values={task.settings} />
    </Sheet>
  );
  return (
    <>
      <Box sx={{ display: 'grid', gap: 1, px: 2, pb: 0.5 }}>
        <CodeLine title={shown.commandLine} sx={{ color: 'text.secondary' }}>
          {shown.commandLine}
        </CodeLine>
        {task.input !== null && <CodeLine title={task.input}>Input: {task.input}</CodeLine>}
        {presentCommand !== shown.commandLine && (
          <Alert severity="info">
            The command has been changed since this attempt. It is now{' '}
            <Code sx={{ overflowWrap: 'anywhere' }}>{presentCommand}</Code>
          </Alert>
        )}
        {shown.errorMessage && (
          <Alert severity={shown.state === 'Failed' ? 'error' : 'warning'}>{shown.errorMessage}</Alert>
        )}
        {task.state === 'Canceled' && task.errorMessage && task.errorMessage !== shown.errorMessage && (
          <Alert severity="warning">{task.errorMessage}</Alert>
        )}
        {task.pendingReason && <Alert severity="info">{task.pendingReason}</Alert>}
      </Box>
      <Tabs
        label="Task"
        open={open}
        onOpen={setOpen}
        tabs={{
          Output: !isWhole && mayRead && output,
          Attempts: !isWhole && <Attempts attempts={attempts} showOutput={showOutput} />,
          'Trace Logs': task.settings.traceMpi && <TraceLogs address={addressOfTask(task)} />,
          Details: details,
        }}
      />
    </>
  );
}
