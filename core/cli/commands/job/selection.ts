/** What the commands that act on many jobs share: choosing the jobs, and reporting on each. */
import type { BulkOutcome, JobSelection } from '../../../contract/api/bulk-jobs.ts';
import type { JobOutline } from '../../../contract/api/jobs.ts';
import type { Filter } from '../../../contract/list-query.ts';
import { withoutDomain } from '../../../model/domains.ts';
import { Refusal } from '../../../model/refusal.ts';
import { counted } from '../../../model/wording.ts';
import type { Call } from '../../command.ts';
import type { Context } from '../../context.ts';
import { rowLines } from '../../output/layout.ts';
import { allRows, namesIn } from '../../output/lists.ts';
import { printable } from '../../output/print.ts';
import { usageError } from '../../parsing/errors.ts';
import { jobIdFrom } from '../../parsing/ids.ts';
import { flag, type Given } from '../../parsing/options.ts';
import { filterOptions, jobFilters } from './filters.ts';
import { columns } from './list.ts';

export const selectionOptions = {
  ...filterOptions,
  all: flag('The jobs of every user, unless /user says otherwise.'),
  dryrun: flag('List the jobs that the ids or the filters choose, and change nothing.'),
  yes: flag('Go ahead although no filter names a user, job name, template, project or pool.'),
};
type Selecting = Given<typeof selectionOptions>;

const filterNames = Object.keys(filterOptions) as (keyof typeof filterOptions)[];
const namingFilters = ['user', 'jobname', 'jobtemplate', 'project', 'pool'] as const;

/** For the declaration of such a command. */
export const onManyJobs = { operands: ['JOB...'], inPlaceOfOperands: filterNames, brief: true as const };

interface BulkAction {
  /** As in "Canceled 3 jobs." */
  done: string;
  /** What the filters keep unless /state is given. Empty for any state. */
  states: string[];
  /** Further conditions on the jobs that filters choose. */
  only?: Filter[];
  send: (selection: JobSelection) => Promise<BulkOutcome>;
}

/** Checks the filters for what an unset variable in a script leaves behind, and for a choice of everything. */
function checkFilters(options: Selecting): void {
  const empty = filterNames.find((name) => name in options && String(options[name]) === '');
  if (empty) throw usageError(`/${empty} has no value. Give it one, or leave it out.`);
  const given = { ...options, user: options.user && withoutDomain(options.user) };
  if (options.yes || options.dryrun || namingFilters.some((name) => (given[name] ?? '*') !== '*')) return;
  throw usageError(
    'No filter names a user, job name, template, project or pool. See the jobs that this chooses with /dryrun, and add /yes to go ahead.',
  );
}

async function idsFrom({ operands, options }: Call<typeof selectionOptions>, context: Context): Promise<number[]> {
  const stray = filterNames.find((name) => name in options);
  if (stray) throw usageError(`/${stray} is for choosing jobs by filters. Give either ids or filters.`);
  return Promise.all(
    operands.flatMap((word) => (word.includes(',') ? namesIn([word]) : word)).map((id) => jobIdFrom(id, context)),
  );
}

/** Acts on the jobs that the call chooses, and resolves to the exit code. A single id prints nothing unless it is refused. */
export async function actOnJobs(
  call: Call<typeof selectionOptions>,
  context: Context,
  { done, states, only = [], send }: BulkAction,
): Promise<number> {
  const { operands, options, show } = call;
  const selection: JobSelection = { jobIds: [], filters: [] };
  if (operands.length > 0) selection.jobIds = await idsFrom(call, context);
  else {
    checkFilters(options);
    const batch: Filter = { column: 'type', operator: '=', value: 'Batch' };
    selection.filters = [batch, ...only, ...(await jobFilters(options, states, context))];
  }
  if (options.dryrun) {
    const filters: Filter[] =
      operands.length > 0 ? [{ column: 'id', operator: 'in', values: selection.jobIds }] : selection.filters;
    const jobs = await allRows<JobOutline>((page) => context.api('jobs.outlines', { ...page, filters }), context);
    await show(jobs, () => rowLines('table', columns, jobs));
    const found = new Set(jobs.map(({ id }) => id));
    const missing = selection.jobIds.find((id) => !found.has(id));
    // The head has the words for an id that names no job.
    if (missing !== undefined) await context.api('jobs.get', { jobId: missing });
    return 0;
  }

  const outcome = await send(selection);
  const [first] = outcome.refused;
  if (selection.jobIds.length === 1) {
    if (first) throw new Refusal(first.code, first.message, first.field);
    await show(outcome, () => []);
    return 0;
  }
  const refusals = first ? ` ${counted(outcome.refused.length, 'job')} refused.` : '';
  await show(outcome, () => [`${done} ${counted(outcome.done.length, 'job')}.${refusals}`]);
  if (!first) return 0;
  context.writeError(outcome.refused.map(({ jobId, message }) => `${jobId}: ${printable(message)}\n`).join(''));
  return 1;
}
