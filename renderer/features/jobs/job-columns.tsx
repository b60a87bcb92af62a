import Box from '@mui/material/Box';
import type { ReactNode } from 'react';
import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { formatValue } from '../../../core/formats/values.ts';
import { jobStates } from '../../../core/model/job-state.ts';
import { unitTypes } from '../../../core/model/property.ts';
import type { Column } from '../../ui/grid/column.ts';
import { Meter, Status, toneOf } from '../../ui/status.tsx';

function JobMeter({ job }: { job: JobRow }): ReactNode {
  if (job.state === 'Configuring')
    return (
      <Box component="span" sx={{ color: 'text.secondary' }}>
        Not Submitted
      </Box>
    );
  return <Meter label={`Progress of job ${job.id}`} percent={job.progress} tone={toneOf(job.state)} />;
}

export function requestText({ unit, minUnits, maxUnits }: JobRow): string {
  const noun = unit === 'Gpu' ? 'GPU' : unit.toLowerCase();
  if (minUnits === null && maxUnits === null) return unit === 'Core' ? 'Auto' : `Auto ${noun}s`;
  const amount = formatValue({ type: 'bounds' }, { min: minUnits, max: maxUnits });
  return `${amount} ${noun}${amount === '1' ? '' : 's'}`;
}

export function priorityText({ priority }: JobRow): string {
  return formatValue({ type: 'priority' }, priority);
}

export const jobColumns: Column<JobRow>[] = [
  { field: 'id', label: 'ID', type: 'id', width: 64 },
  { field: 'name', label: 'Name', width: 130, grow: true },
  { field: 'state', label: 'State', type: jobStates, width: 108, cell: (job) => <Status state={job.state} /> },
  { field: 'progress', label: 'Progress', type: 'number', width: 124, cell: (job) => <JobMeter job={job} /> },
  { field: 'minUnits', label: 'Requested', type: 'number', width: 96, text: requestText },
  { field: 'priority', label: 'Priority', type: 'id', width: 104, text: priorityText },
  { field: 'owner', label: 'Owner', width: 90 },
  { field: 'submitTime', label: 'Submit Time', type: 'time' },
  { field: 'cores', label: 'Cores Held', type: 'number', width: 96, hidden: true },
  { field: 'maxUnits', label: 'Maximum', type: 'number', width: 90, hidden: true },
  { field: 'unit', label: 'Unit', type: unitTypes, width: 80, hidden: true },
  { field: 'template', label: 'Template', hidden: true },
  { field: 'project', label: 'Project', hidden: true },
  { field: 'serviceName', label: 'Service', hidden: true },
  { field: 'pool', label: 'Pool', hidden: true },
  { field: 'taskCount', label: 'Tasks', type: 'number', width: 80, hidden: true },
  { field: 'queued', label: 'Queued Tasks', type: 'number', hidden: true },
  { field: 'running', label: 'Running Tasks', type: 'number', hidden: true },
  { field: 'finished', label: 'Finished Tasks', type: 'number', hidden: true },
  { field: 'failed', label: 'Failed Tasks', type: 'number', hidden: true },
  { field: 'canceled', label: 'Canceled Tasks', type: 'number', hidden: true },
  { field: 'requeueCount', label: 'Requeues', type: 'number', width: 90, hidden: true },
  { field: 'createTime', label: 'Create Time', type: 'time', hidden: true },
  { field: 'startTime', label: 'Start Time', type: 'time', hidden: true },
  { field: 'endTime', label: 'End Time', type: 'time', hidden: true },
  { field: 'errorMessage', label: 'Error Message', width: 260, hidden: true },
];
