import type { ReactNode } from 'react';
import { jobDefaults, jobProperties } from '../../../../core/model/job-properties.ts';
import { Refusal } from '../../../../core/model/refusal.ts';
import { taskProperties } from '../../../../core/model/task-properties.ts';
import { useCallOnce } from '../../../api/use-call-once.ts';
import { Fields } from '../../../ui/form/fields.tsx';
import { FormDialog } from '../../../ui/form/form-dialog.tsx';
import { settingsOf, useForm, type Form } from '../../../ui/form/form.ts';
import { Sheet } from '../../../ui/layout.tsx';
import { createJob } from './create-job.ts';
import { SweepPreview } from './sweep-preview.tsx';
import { useUnderTemplate } from './under-template.ts';

type JobForm = Form<typeof jobProperties>;

const { size: jobSize } = jobProperties;
const sizeOfOneTask = { ...jobSize, help: 'The least and the most that the task runs with. * takes all that is free.' };

/** The size of a job of one task is also the task's, whose * would take the whole cluster. So it starts as a number. */
function forOneTask(job: JobForm): JobForm {
  const { unit, min, max } = job.defaults?.size ?? jobDefaults.size;
  return {
    ...job,
    // A template's limits stay in place of the help.
    declared: job.declared.size === jobSize ? { ...job.declared, size: sizeOfOneTask } : job.declared,
    defaults: { ...job.defaults, size: { unit, min: min ?? 1, max: max ?? min ?? 1 } },
  };
}

/** A job of one task, or of one sweep, on one page. */
export default function QuickJob({ sweep }: { sweep: boolean }): ReactNode {
  const callOnce = useCallOnce();
  const job = useUnderTemplate(useForm(jobProperties));
  const task = useForm(taskProperties, {
    initial: sweep ? { type: 'ParametricSweep', sweep: { start: 1, end: 100, step: 1 } } : {},
  });

  function create(submit: boolean): Promise<void> {
    const [settings, only] = [settingsOf(job), settingsOf(task)];
    if (!only.commandLine?.trim()) throw new Refusal('invalid', 'Type the command to run.', 'commandLine');
    // What a job of one task asks for is meant for that task.
    const size = !sweep && settings.size && { size: settings.size };
    return createJob(callOnce, { settings, tasks: [{ ...only, ...size }], submit });
  }

  return (
    <FormDialog
      title={sweep ? 'New Parametric Sweep' : 'New Single-Task Job'}
      size="medium"
      submitLabel="Submit"
      onSubmit={() => create(true)}
      alternative={{ label: 'Save for Later', run: () => create(false) }}
    >
      <Sheet>
        <Fields form={sweep ? job : forOneTask(job)} names={['name', 'template', 'size']} />
        <Fields form={task} names={sweep ? ['sweep', 'commandLine', 'worker'] : ['commandLine']} />
        <SweepPreview task={task} />
        <Fields form={task} names={['workDirectory']} />
        <Fields form={job} names={['project', 'runTime']} />
        <Fields form={task} names={['stdin', 'stdout', 'stderr', 'memory']} />
      </Sheet>
    </FormDialog>
  );
}
