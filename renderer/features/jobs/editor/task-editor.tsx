import Add from '@mui/icons-material/Add';
import ContentCopy from '@mui/icons-material/ContentCopy';
import DeleteOutlined from '@mui/icons-material/DeleteOutlined';
import { use, type ReactNode } from 'react';
import { ToolButton } from '../../../ui/controls.tsx';
import { ItemList } from '../../../ui/form/item-list.tsx';
import { InSubmission } from '../../../ui/form/submission.tsx';
import { onPage, Pager, pageSize } from '../../../ui/grid/pager.tsx';
import { Fill, Spacer, Toolbar } from '../../../ui/layout.tsx';
import { Empty } from '../../../ui/states.tsx';
import type { EditedJob, JobDraft } from './job-draft.ts';
import { givenOf, type TaskEntry } from './task-entry.ts';
import { TaskFields } from './task-fields.tsx';

interface TaskEditorProps extends Pick<JobDraft, 'isUnderWay' | 'tasks' | 'setTasks'> {
  job: EditedJob | undefined;
  current: number;
  onCurrent: (index: number) => void;
}

function labelOf(entry: TaskEntry): string {
  const { name, commandLine } = givenOf(entry);
  const label = [name, commandLine].find((text): text is string => typeof text === 'string' && text.trim() !== '');
  return label?.trim().replace(/\n.*/s, ' …') ?? 'New task';
}

export function TaskEditor({ job, isUnderWay, tasks, setTasks, current, onCurrent }: TaskEditorProps): ReactNode {
  const { forget } = use(InSubmission);
  const entry = tasks[current];
  const page = Math.floor(current / pageSize);

  function show(index: number, list: TaskEntry[] = tasks): void {
    forget();
    setTasks(list);
    onCurrent(Math.max(0, Math.min(index, list.length - 1)));
  }

  /** The tasks of a job mostly share their folder. */
  function add(): void {
    const workDirectory = entry && givenOf(entry).workDirectory;
    show(tasks.length, [...tasks, { draft: workDirectory ? { workDirectory } : {} }]);
  }

  function setDraft(draft: TaskEntry['draft']): void {
    // Typing a range makes the task a sweep, as on the command line, and clearing it makes the task basic again.
    const [hadRange, hasRange] = [entry!, { ...entry, draft }].map((each) => Boolean(givenOf(each).sweep));
    const type = hasRange ? 'ParametricSweep' : 'Basic';
    setTasks(tasks.with(current, { ...entry, draft: hadRange === hasRange ? draft : { ...draft, type } }));
  }

  return (
    <Fill sx={{ flexDirection: 'row' }}>
      <Fill sx={{ flex: '0 0 250px', borderRight: 1, borderColor: 'divider' }}>
        <Toolbar sx={{ gap: 0 }}>
          <ToolButton label="Add Task" icon={Add} onClick={add} />
          <ToolButton
            label="Copy Task"
            icon={ContentCopy}
            disabled={!entry}
            onClick={() => show(tasks.length, [...tasks, { draft: givenOf(entry!) }])}
          />
          <ToolButton
            label="Remove Task"
            icon={DeleteOutlined}
            disabled={!entry || (isUnderWay && entry.stored !== undefined)}
            onClick={() => show(current, tasks.toSpliced(current, 1))}
          />
          <Spacer />
          <Pager noun="task" total={tasks.length} page={page} onChange={(to) => show(to * pageSize)} />
        </Toolbar>
        <ItemList
          label="Tasks"
          texts={onPage(tasks, page).map(labelOf)}
          first={page * pageSize}
          current={current}
          onPick={show}
        />
      </Fill>
      {entry ? (
        <TaskFields key={current} {...{ job, isUnderWay, entry, setDraft }} />
      ) : (
        <Empty text="The job has no tasks. Add one with the + button." />
      )}
    </Fill>
  );
}
