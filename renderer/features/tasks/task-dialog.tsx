import Alert from '@mui/material/Alert';
import Box from '@mui/material/Box';
import Link from '@mui/material/Link';
import { useState, type ReactNode } from 'react';
import type { AttemptRow, TaskDetail } from '../../../core/contract/api/tasks.ts';
import { mayActOn } from '../../../core/model/roles.ts';
import { taskProperties } from '../../../core/model/task-properties.ts';
import { taskIdText, totalOf, type TaskAddress } from '../../../core/model/task-state.ts';
import { useApi } from '../../api/queries.ts';
import { useConsole } from '../../app/console-context.ts';
import { ActionButtons } from '../../ui/action-buttons.tsx';
import { Choice } from '../../ui/controls.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Code, Facts, Table } from '../../ui/facts.tsx';
import { SettingsFacts } from '../../ui/form/settings-facts.tsx';
import { bytesText, durationText, kilobyte, timeText } from '../../ui/format.ts';
import { Sheet } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { OutputView } from './output-view.tsx';
import { addressOfTask, taskSubject } from './subject.ts';
import { TraceLogs } from './trace-logs.tsx';

function Attempts({ attempts, showOutput }: { attempts: AttemptRow[]; showOutput: (id: number) => void }): ReactNode {
  const rows = attempts.map((attempt, index) => ({
    Attempt: index + 1,
    State: <Status state={attempt.state} />,
    Nodes: attempt.nodes,
    Started: timeText(attempt.startTime),
    'Ran For':
      attempt.startTime !== null && attempt.endTime !== null && durationText(attempt.endTime - attempt.startTime),
    'CPU Time': attempt.userMs !== null && durationText(attempt.userMs + (attempt.kernelMs ?? 0)),
    Memory: bytesText(attempt.peakMemoryKb, kilobyte),
    'Exit Code': attempt.exitCode,
    Output: (
      <Link component="button" onClick={() => showOutput(attempt.id)}>
        {bytesText(attempt.outputBytes)}
      </Link>
    ),
    Message: attempt.errorMessage,
  }));
  if (!rows[0]) return <Empty text="The task has not run." />;
  return (
    <Sheet>
      <Table rows={rows} />
    </Sheet>
  );
}

function silenceOf({ settings: { stdout, stderr } }: TaskDetail): string {
  const redirected = [stdout && `Standard output goes to ${stdout}.`, stderr && `Standard error goes to ${stderr}.`];
  return ['No output was captured.', ...redirected].filter(Boolean).join(' ');
}

function TaskTabs({ task }: { task: TaskDetail }): ReactNode {
  const { attempts } = task;
  const owner = useApi('jobs.get', { jobId: task.jobId }).data?.owner ?? '';
  const mayRead = mayActOn(useConsole().summary.caller, owner, 'administerJobs');
  const [open, setOpen] = useState('Output');
  const [chosen, choose] = useState<number>();
  const ids = attempts.map(({ id }) => id);
  const attemptId = chosen ?? ids.at(-1);
  const isWhole = task.subtask === null && task.type !== 'Basic';

  function showOutput(id: number): void {
    choose(id);
    setOpen('Output');
  }

  const output =
    attemptId === undefined ? (
      <Empty text="The task has not run." />
    ) : (
      <OutputView
        key={attemptId}
        source={{ ...addressOfTask(task), attemptId }}
        silence={silenceOf(task)}
        controls={
          ids.length > 1 && (
            <Choice
              label="Attempt"
              options={ids}
              textOf={(id) => `Attempt ${ids.indexOf(id) + 1} of ${ids.length}`}
              value={attemptId}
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
        <Code sx={{ color: 'text.secondary', whiteSpace: 'nowrap', overflow: 'hidden', textOverflow: 'ellipsis' }}>
          {task.commandLine}
        </Code>
        {task.errorMessage && (
          <Alert severity={task.state === 'Failed' ? 'error' : 'warning'}>{task.errorMessage}</Alert>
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

export default function TaskDialog({ address }: { address: TaskAddress }): ReactNode {
  const query = useApi('tasks.get', address);
  const task = query.data;
  // Its actions depend on whose job it is.
  const job = useApi('jobs.get', { jobId: address.jobId }).data;
  return (
    <Dialog
      title={[`Task ${taskIdText(address)}`, task?.name].filter(Boolean).join(': ')}
      size="large"
      badge={task && <Status state={task.state} />}
      controls={task && job && <ActionButtons subject={taskSubject} row={task} />}
    >
      <Loaded query={query}>{(loaded) => <TaskTabs task={loaded} />}</Loaded>
    </Dialog>
  );
}
