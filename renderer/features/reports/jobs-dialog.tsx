import { useMemo, type ReactNode } from 'react';
import type { InputOf } from '../../../core/contract/api.ts';
import type { Report, ReportedJob } from '../../../core/contract/api/reports.ts';
import { figureText, nameText } from '../../../core/formats/report-tables.ts';
import { rangeText, type DayRange } from '../../../core/model/days.ts';
import { jobStates } from '../../../core/model/job-state.ts';
import { groupings, kindOf, type ReportName } from '../../../core/model/reports.ts';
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
  noun: 'run',
  key: ({ jobId, requeueId }) => `${jobId}.${requeueId}`,
  title: ({ jobId }) => `Job ${jobId}`,
};

/** History outlives the job, so only some can be opened. */
function idCell({ jobId, kept }: ReportedJob): ReactNode {
  if (!kept) return jobId;
  return <LinkButton onClick={() => openJob(jobId)}>{jobId}</LinkButton>;
}

function columnsOf(report: ReportName): Column<ReportedJob>[] {
  const byEnd = kindOf(report).counts === 'ends';
  const counted: Column<ReportedJob>[] = [
    { field: 'countedSeconds', label: 'Held in Range (s)', type: 'number' },
    {
      field: 'charge',
      label: 'Charge',
      type: 'number',
      hidden: report !== 'chargeback',
      cell: ({ charge }) => figureText(charge, 'money'),
    },
  ];
  return [
    { field: 'jobId', label: 'Job ID', type: 'id', cell: idCell },
    { field: 'requeueId', label: 'Requeue', type: 'number' },
    { field: 'name', label: 'Name', grow: true },
    { field: 'state', label: 'State', type: jobStates, cell: ({ state }) => <Status state={state} /> },
    { field: 'owner', label: 'Owner' },
    { field: 'project', label: 'Project' },
    { field: 'service', label: 'Service', hidden: true },
    { field: 'template', label: 'Template', hidden: true },
    { field: 'pool', label: 'Pool', hidden: true },
    { field: 'submitTime', label: 'Submit Time', type: 'time', hidden: true },
    { field: 'startTime', label: 'Start Time', type: 'time', hidden: true },
    { field: 'endTime', label: 'End Time', type: 'time' },
    { field: 'waitSeconds', label: 'Wait (s)', type: 'number', hidden: !byEnd },
    { field: 'coreSeconds', label: 'Cores Held (s)', type: 'number', hidden: !byEnd },
    { field: 'cpuSeconds', label: 'CPU (s)', type: 'number', hidden: !byEnd },
    ...(byEnd ? [] : counted),
  ];
}

function JobsDialog({ title, input }: { title: string[]; input: InputOf<'reports.jobs'> }): ReactNode {
  const selection = useSelection(runSubject);
  const columns = useMemo(() => columnsOf(input.report), [input.report]);
  return (
    <Dialog title={title.join(' › ')} size="large">
      <ListGrid
        label="Reported Jobs"
        fileName={[kindOf(input.report).title, ...title].join(', ')}
        method="reports.jobs"
        searchIn="name"
        {...{ input, columns, selection }}
      />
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
  const title = [`Jobs that ${verb}`, rangeText({ from, to }), ...(narrowed === undefined ? [] : [nameText(narrowed)])];
  openDialog(JobsDialog, { title, input });
}
