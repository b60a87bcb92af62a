import Alert from '@mui/material/Alert';
import type { ReactNode } from 'react';
import type { TaskRow } from '../../../../core/contract/api/tasks.ts';
import { taskProperties, type TaskSettings } from '../../../../core/model/task-properties.ts';
import { useApi } from '../../../api/queries.ts';
import { Fields } from '../../../ui/form/fields.tsx';
import { Sheet } from '../../../ui/layout.tsx';
import type { EditedJob } from './job-draft.ts';
import { SweepPreview } from './sweep-preview.tsx';
import { formOf, type TaskEntry } from './task-entry.ts';

type Name = keyof TaskSettings;

const allNames = Object.keys(taskProperties) as Name[];
const usualNames: Name[] = ['name', 'commandLine', 'workDirectory', 'dependsOn', 'sweep'];
const otherNames = allNames.filter((name) => !usualNames.includes(name));

/** What the head would refuse to change, so that the user is told before typing it. */
interface Limit {
  fixed: Name[];
  note?: string;
}

function limitOn(task: TaskRow, job: EditedJob, isUnderWay: boolean): Limit {
  const isOrdinary = task.type === 'Basic' || task.type === 'ParametricSweep';
  if (isUnderWay) return { fixed: allNames, note: 'The job has started. To change this task, cancel the job first.' };
  if (isOrdinary && task.state === 'Finished')
    return { fixed: allNames, note: 'This task is Finished and will not run again.' };
  if (task.startTime !== null || task.finished + task.failed > 0) {
    const note = 'This sweep has run, so its steps are fixed. For other steps, choose Copy Task or Copy Job.';
    return { fixed: ['type', 'sweep'], note: task.type === 'ParametricSweep' ? note : undefined };
  }
  const note = 'If you change a task, the job is submitted again and loses its place in the queue.';
  return { fixed: [], note: job.state === 'Queued' ? note : undefined };
}

interface TaskFieldsProps {
  job: EditedJob | undefined;
  isUnderWay: boolean;
  entry: TaskEntry;
  setDraft: (draft: TaskEntry['draft']) => void;
}

export function TaskFields({ job, isUnderWay, entry, setDraft }: TaskFieldsProps): ReactNode {
  const form = { ...formOf(entry), setDraft };
  const address = job && entry.stored && { jobId: job.id, task: entry.stored.number };
  const stored = useApi('tasks.get', address!, { enabled: address !== undefined }).data;
  const limit = job && stored && limitOn(stored, job, isUnderWay);
  const isLocked = (name: Name): boolean => limit?.fixed.includes(name) ?? (isUnderWay && address !== undefined);
  return (
    <Sheet>
      {limit?.note && <Alert severity="info">{limit.note}</Alert>}
      <Fields form={form} names={usualNames} isLocked={isLocked} />
      <SweepPreview task={form} />
      <Fields form={form} names={otherNames} isLocked={isLocked} />
    </Sheet>
  );
}
