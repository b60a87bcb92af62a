import Add from '@mui/icons-material/Add';
import ContentCopy from '@mui/icons-material/ContentCopy';
import EditOutlined from '@mui/icons-material/EditOutlined';
import FileDownloadOutlined from '@mui/icons-material/FileDownloadOutlined';
import FileOpenOutlined from '@mui/icons-material/FileOpenOutlined';
import FormatListNumbered from '@mui/icons-material/FormatListNumbered';
import Terminal from '@mui/icons-material/Terminal';
import type { JobRow } from '../../../../core/contract/api/jobs.ts';
import { api } from '../../../api/call.ts';
import type { Command, RowAction } from '../../../app/actions.ts';
import { openDialog } from '../../../app/dialogs.ts';
import { pickFile } from '../../../app/files.ts';
import { deferred } from '../../../ui/deferred.tsx';

const JobEditor = deferred(() => import('./job-editor.tsx'));
const QuickJob = deferred(() => import('./quick-job.tsx'));

async function newFromFile(): Promise<void> {
  const file = await pickFile('.xml');
  if (!file) return;
  const { readJobFile } = await import('./job-files.ts');
  openDialog(JobEditor, { title: `New Job from ${file.name}`, definition: await readJobFile(file) });
}

const creating = { menu: 'File', views: ['jobs'], section: 'new', permission: 'submit' } satisfies Partial<Command>;

export const newJobActions: Command[] = [
  {
    ...creating,
    id: 'jobs.new',
    label: 'New Job…',
    icon: Add,
    shortcut: 'Alt+N',
    run: () => openDialog(JobEditor, { title: 'New Job', definition: { settings: {}, tasks: [{}] } }),
  },
  {
    ...creating,
    id: 'jobs.newSingleTask',
    label: 'New Single-Task Job…',
    icon: Terminal,
    run: () => openDialog(QuickJob, { sweep: false }),
  },
  {
    ...creating,
    id: 'jobs.newSweep',
    label: 'New Parametric Sweep…',
    icon: FormatListNumbered,
    run: () => openDialog(QuickJob, { sweep: true }),
  },
  { ...creating, id: 'jobs.newFromXml', label: 'New Job from XML File…', icon: FileOpenOutlined, run: newFromFile },
];

async function modify([{ id: jobId }]: [JobRow, ...JobRow[]]): Promise<void> {
  // The revision is read first, so that it is never newer than anything that the form shows.
  const { revision, ...definition } = await api('jobs.definition', { jobId });
  const job = { ...(await api('jobs.get', { jobId })), revision };
  openDialog(JobEditor, { title: `Modify Job ${jobId}`, definition, job });
}

async function copy([{ id: jobId }]: [JobRow, ...JobRow[]]): Promise<void> {
  openDialog(JobEditor, { title: `Copy of Job ${jobId}`, definition: await api('jobs.definition', { jobId }) });
}

export const editActions: RowAction<JobRow>[] = [
  {
    id: 'job.modify',
    forOthers: 'administerJobs',
    label: 'Modify Job…',
    icon: EditOutlined,
    single: true,
    appliesTo: ({ state }) => state !== 'Finished' && state !== 'Finishing' && state !== 'Canceling',
    run: modify,
  },
  {
    id: 'job.export',
    forOthers: 'administerJobs',
    label: 'Export Job…',
    icon: FileDownloadOutlined,
    single: true,
    run: async ([job]) => (await import('./job-files.ts')).exportJob(job.id),
  },
  {
    id: 'job.copy',
    forOthers: 'administerJobs',
    label: 'Copy Job…',
    icon: ContentCopy,
    section: 'control',
    single: true,
    run: copy,
  },
];
