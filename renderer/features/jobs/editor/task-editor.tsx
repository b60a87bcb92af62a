import Add from '@mui/icons-material/Add';
import ContentCopy from '@mui/icons-material/ContentCopy';
import DeleteOutlined from '@mui/icons-material/DeleteOutlined';
import { use, type ReactNode } from 'react';
import { taskProperties } from '../../../../core/model/task-properties.ts';
import { ToolButton } from '../../../ui/controls.tsx';
import { Fields } from '../../../ui/form/fields.tsx';
import { ItemList } from '../../../ui/form/item-list.tsx';
import { InSubmission } from '../../../ui/form/submission.tsx';
import { onPage, Pager, pageSize } from '../../../ui/grid/pager.tsx';
import { Fill, Sheet, Spacer, Toolbar } from '../../../ui/layout.tsx';
import { Empty } from '../../../ui/states.tsx';
import type { JobDraft, TaskEntry } from './job-draft.ts';

interface TaskEditorProps extends Pick<JobDraft, 'tasks' | 'setTasks'> {
  current: number;
  onCurrent: (index: number) => void;
  /** The tasks that the head already has cannot be changed or removed. */
  locked: boolean;
}

function labelOf({ base, draft }: TaskEntry): string {
  const { name, commandLine } = { ...base, ...draft };
  return [name, commandLine].find((text): text is string => typeof text === 'string' && text !== '') ?? 'New task';
}

export function TaskEditor({ tasks, setTasks, current, onCurrent, locked }: TaskEditorProps): ReactNode {
  const { forget } = use(InSubmission);
  const entry = tasks[current];
  const page = Math.floor(current / pageSize);

  function show(index: number, list: TaskEntry[] = tasks): void {
    forget();
    setTasks(list);
    onCurrent(Math.max(0, Math.min(index, list.length - 1)));
  }

  function setDraft(draft: TaskEntry['draft']): void {
    // Typing a sweep makes the task one, as on the command line.
    const becomesSweep = draft.sweep && !entry?.draft.sweep;
    setTasks(tasks.with(current, { ...entry, draft: becomesSweep ? { ...draft, type: 'ParametricSweep' } : draft }));
  }

  return (
    <Fill sx={{ flexDirection: 'row' }}>
      <Fill sx={{ flex: '0 0 250px', borderRight: 1, borderColor: 'divider' }}>
        <Toolbar sx={{ gap: 0 }}>
          <ToolButton label="Add Task" icon={Add} onClick={() => show(tasks.length, [...tasks, { draft: {} }])} />
          <ToolButton
            label="Copy Task"
            icon={ContentCopy}
            disabled={!entry}
            onClick={() => show(tasks.length, [...tasks, { draft: { ...entry?.base, ...entry?.draft } }])}
          />
          <ToolButton
            label="Remove Task"
            icon={DeleteOutlined}
            disabled={!entry || (locked && entry.base !== undefined)}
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
        <Sheet>
          <Fields
            key={current}
            form={{ declared: taskProperties, ...entry, setDraft }}
            isLocked={() => locked && entry.base !== undefined}
          />
        </Sheet>
      ) : (
        <Empty text="The job has no tasks. Add one with the + button." />
      )}
    </Fill>
  );
}
