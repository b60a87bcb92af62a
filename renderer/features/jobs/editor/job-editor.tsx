import { useState, type ReactNode } from 'react';
import type { JobDefinition } from '../../../../core/contract/api/jobs.ts';
import { changeableWhileRunning, jobProperties, type JobSettings } from '../../../../core/model/job-properties.ts';
import { Refusal } from '../../../../core/model/refusal.ts';
import { Fields } from '../../../ui/form/fields.tsx';
import { FormDialog } from '../../../ui/form/form-dialog.tsx';
import { FormTabs } from '../../../ui/form/form-tabs.tsx';
import { Sheet } from '../../../ui/layout.tsx';
import { useJobDraft, type EditedJob } from './job-draft.ts';
import { TaskEditor } from './task-editor.tsx';
import { TaskRefusal } from './task-entry.ts';

type Name = keyof JobSettings;

const grouped = {
  'Job Details': [
    'name',
    'template',
    'project',
    'priority',
    'size',
    'exclusive',
    'runTime',
    'runUntilCanceled',
    'failOnTaskFailure',
  ],
  'Resource Selection': [
    'nodeGroups',
    'nodeGroupOp',
    'requestedNodes',
    'excludedNodes',
    'singleNode',
    'coresPerNode',
    'memoryPerNode',
    'coresPerGpu',
    'estimatedProcessMemory',
    'orderBy',
    'licenses',
  ],
  'Environment Variables': ['environment'],
} satisfies Record<string, Name[]>;

/** A newly declared property shows under Advanced. */
const pages: Record<string, Name[]> = {
  ...grouped,
  Advanced: (Object.keys(jobProperties) as Name[]).filter(
    (name) => !Object.values<Name[]>(grouped).flat().includes(name),
  ),
};

interface JobEditorProps {
  title: string;
  definition: JobDefinition;
  /** The job to change. Unset, a new one is made. */
  job?: EditedJob;
}

export default function JobEditor({ title, definition, job }: JobEditorProps): ReactNode {
  const { form, isUnderWay, tasks, setTasks, save } = useJobDraft(definition, job);
  const [open, setOpen] = useState('Job Details');
  const [current, setCurrent] = useState(0);
  const submitted = job?.state === 'Queued' || job?.state === 'Running';

  function showFault(error: unknown): never {
    if (error instanceof TaskRefusal) {
      setOpen('Edit Tasks');
      setCurrent(error.index);
    } else if (error instanceof Refusal) {
      setOpen(Object.keys(pages).find((page) => pages[page]?.includes(error.field as Name)) ?? open);
    }
    throw error;
  }

  const { 'Job Details': details, ...others } = Object.fromEntries(
    Object.entries(pages).map(([page, names]) => [
      page,
      <Sheet key={page}>
        <Fields form={form} names={names} isLocked={(name) => isUnderWay && !changeableWhileRunning.includes(name)} />
      </Sheet>,
    ]),
  );
  const taskEditor = <TaskEditor {...{ job, isUnderWay, tasks, setTasks, current }} onCurrent={setCurrent} />;
  return (
    <FormDialog
      title={title}
      size="large"
      submitLabel={submitted ? 'Apply' : 'Submit'}
      onSubmit={() => save(!submitted).catch(showFault)}
      alternative={submitted ? undefined : { label: 'Save for Later', run: () => save(false).catch(showFault) }}
    >
      <FormTabs
        label="Job"
        open={open}
        onOpen={setOpen}
        tabs={{ 'Job Details': details, 'Edit Tasks': taskEditor, ...others }}
      />
    </FormDialog>
  );
}
