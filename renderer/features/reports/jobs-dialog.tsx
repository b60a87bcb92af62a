import type { ReactNode } from 'react';
import type { InputOf } from '../../../core/contract/api.ts';
import type { Report, ReportedJob } from '../../../core/contract/api/reports.ts';
import { nameText } from '../../../core/formats/report-tables.ts';
import { rangeText, type DayRange } from '../../../core/model/days.ts';
import { jobStates } from '../../../core/model/job-state.ts';
import { groupings, kindOf } from '../../../core/model/reports.ts';
import type { Subject } from '../../app/actions.ts';
import { openDialog } from '../../app/dialogs.ts';
import { useSelection } from '../../app/selection.ts';
import { Dialog } from '../../ui/dialog.tsx';
import type { Column } from '../../ui/grid/column.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { Status } from '../../ui/status.tsx';
import { LinkButton } from '../../ui/text.tsx';
import { openJob } from '../jobs/open.ts';

const runSubject: Subject<ReportedJob> = {
  noun: 'job',
  key: ({ jobId, requeueId }) => `${jobId}.${requeueId}`,
  title: ({ jobId }) => `Job ${jobId}`,
};

/** History outlives the job, so only some can be opened. */
function idCell({ jobId, kept }: ReportedJob): ReactNode {
  if (!kept) return jobId;
  return <LinkButton onClick={() => openJob(jobId)}>{jobId}</LinkButton>;
}

const columns: Column<ReportedJob>[] = [
  { field: 'jobId', label: 'Job ID', type: 'id', width: 84, cell: idCell },
  { field: 'requeueId', label: 'Requeue', type: 'number', width: 80, hidden: true },
  { field: 'name', label: 'Name', width: 130, grow: true },
  { field: 'state', label: 'State', type: jobStates, width: 100, cell: ({ state }) => <Status state={state} /> },
  { field: 'owner', label: 'Owner', width: 100 },
  { field: 'project', label: 'Project', width: 100 },
  { field: 'service', label: 'Service', hidden: true },
  { field: 'template', label: 'Template', hidden: true },
  { field: 'pool', label: 'Pool', hidden: true },
  { field: 'submitTime', label: 'Submit Time', type: 'time', hidden: true },
  { field: 'startTime', label: 'Start Time', type: 'time', hidden: true },
  { field: 'endTime', label: 'End Time', type: 'time' },
  { field: 'waitSeconds', label: 'Wait (s)', type: 'number', width: 84 },
  { field: 'coreSeconds', label: 'Cores Held (s)', type: 'number' },
  { field: 'cpuSeconds', label: 'CPU (s)', type: 'number', width: 90 },
];

function JobsDialog({ title, input }: { title: string; input: InputOf<'reports.jobs'> }): ReactNode {
  const selection = useSelection(runSubject);
  return (
    <Dialog title={title} size="large">
      <ListGrid label="Reported Jobs" method="reports.jobs" {...{ input, columns, selection }} searchIn="name" />
    </Dialog>
  );
}

/** The jobs behind some days of a report; with `name`, behind that line of its comparison. */
export function openJobsBehind({ report, by, only }: Report, { from, to }: DayRange, name: string | null = null): void {
  const narrowed = name ?? only ?? undefined;
  const input = {
    report,
    range: 'Custom' as const,
    from,
    to,
    groupBy: groupings.find((grouping) => grouping === by),
    ...(by === 'Node' && name !== null ? { node: name } : { only: narrowed }),
  };
  const verb = kindOf(report).counts === 'ends' ? 'ended' : 'ran';
  const title = [
    `Jobs that ${verb}`,
    rangeText({ from, to }),
    ...(narrowed === undefined ? [] : [nameText(narrowed)]),
  ].join(' › ');
  openDialog(JobsDialog, { title, input });
}
