import type { FailureGroup } from '../../../core/contract/api/failures.ts';
import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { jobProperties } from '../../../core/model/job-properties.ts';
import type { Properties } from '../../../core/model/property.ts';
import { passedRunTime } from '../../../core/model/stop-reason.ts';
import { fixableProperties } from '../../../core/model/task-properties.ts';
import { counted } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import { askFor } from '../../ui/form/fields-dialog.tsx';

export const workDirectoryHint =
  "The task has no working directory, so it looked for its files in its owner's home folder. Set the folder that holds them.";

/** A dialog that changes what made a group fail, and runs the group again. */
export interface Fix {
  title: string;
  open: () => Promise<void>;
}

const submitLabel = 'Save and Requeue';

function taskFix(title: string, declared: Properties, job: JobRow, group: FailureGroup): Fix {
  const { example, count, needsWorkDirectory } = group;
  const dependents =
    job.canceled > 0 ? `, and so will the canceled tasks that depend on ${count > 1 ? 'them' : 'it'}` : '';
  const scope = `The ${counted(count, 'failed task')} of this group will run again${dependents}.`;
  async function open(): Promise<void> {
    const { commandLine, workDirectory, runTime } = (await api('tasks.get', example)).settings;
    askFor<Properties>({
      title,
      intro: needsWorkDirectory ? `${workDirectoryHint} ${scope}` : scope,
      submitLabel,
      declared,
      base: { commandLine, workDirectory, runTime },
      run: (_values, { changes, ifUnchanged }) =>
        api('tasks.modifyAndRequeue', { ...example, alike: true, settings: changes, ifUnchanged }),
    });
  }
  return { title, open };
}

function jobRunTimeFix(title: string, { id: jobId }: JobRow): Fix {
  async function open(): Promise<void> {
    const { revision } = await api('jobs.definition', { jobId });
    const { runTime } = (await api('jobs.get', { jobId })).settings;
    askFor({
      title,
      intro: 'All that the job did not finish will run again.',
      submitLabel,
      declared: { runTime: jobProperties.runTime },
      base: { runTime },
      run: (_values, { changes }) => api('jobs.edit', { jobId, ifRevision: revision, settings: changes, submit: true }),
    });
  }
  return { title, open };
}

/** For a job that has ended. The likeliest comes first. */
export function fixesFor(job: JobRow, group: FailureGroup): Fix[] {
  const { commandLine, workDirectory, runTime } = fixableProperties;
  const passed = passedRunTime(group.reason);
  const fixes: Fix[] = [];
  if (passed === 'job' && job.state !== 'Finished') fixes.push(jobRunTimeFix('Change Run Time', job));
  if (passed === 'task') fixes.push(taskFix('Change Run Time', { runTime }, job, group));
  if (group.sharesCommand) fixes.push(taskFix('Fix Command', { commandLine, workDirectory }, job, group));
  else if (group.needsWorkDirectory) fixes.push(taskFix('Set Working Directory', { workDirectory }, job, group));
  return fixes;
}
