import type { OperationRow } from '../../../core/contract/api/logs.ts';
import type { ClusterParameters } from '../../../core/model/cluster-parameters.ts';
import { backupOperation } from '../../../core/model/log-entry.ts';
import { counted, listed } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import type { Place } from '../../app/navigation.ts';
import { countOf } from '../jobs/stages.ts';

export interface ToDoItem {
  title: string;
  done: boolean;
  /** How it stands, or what it is good for. */
  note: string;
  /** A command's id, or a place to go to. */
  next: string | (Place & { label: string });
}

function backupItem({ BackupsKept, BackupFolder }: ClusterParameters, latest: OperationRow | undefined): ToDoItem {
  const next = { label: 'Go to Backup', view: 'settings', params: { page: 'Backup' } };
  const undone = { title: 'Choose a folder for backups', done: false, next };
  if (BackupsKept === 0) return { ...undone, note: 'No backups are made.' };
  if (latest?.state === 'FailedToExecute') {
    const toFailure = { label: 'See Why', view: 'operations', params: { ids: String(latest.id) } };
    return { ...undone, note: 'The last backup failed.', next: toFailure };
  }
  if (!BackupFolder) return { ...undone, note: 'They are now kept in the data folder, and would be lost with it.' };
  return { ...undone, done: true, note: `Backups go to ${BackupFolder}.` };
}

/** Nothing is ticked off by hand: each item is judged by how the cluster is now. */
export async function readToDoItems(): Promise<Record<string, ToDoItem[]>> {
  const [summary, parameters, listening, nodeTemplates, jobTemplates, users, mail, runs, review, backups] =
    await Promise.all([
      api('cluster.summary', {}),
      api('cluster.parameters', {}),
      api('network.status', {}),
      api('nodeTemplates.list', {}),
      api('templates.list', {}),
      api('users.list', {}),
      api('mail.status', {}),
      api('diagnostics.runs', { limit: 0 }),
      api('backup.review', {}),
      api('logs.operations', { filters: [{ column: 'name', operator: '=', value: backupOperation }], limit: 1 }),
    ]);
  const { total, byState, byHealth } = summary.nodes;
  const [online, faulty] = [byState.Online ?? 0, byHealth.Error ?? 0];
  const withSteps = nodeTemplates.filter(({ steps }) => steps.length > 0).map(({ name }) => name);
  const withItems = jobTemplates.filter(({ items }) => Object.keys(items).length > 0).map(({ name }) => name);
  const finished = countOf(summary.jobs, ['Finished']);

  const item = (title: string, done: boolean, [ifDone, ifNot]: [string, string], next: ToDoItem['next']): ToDoItem => ({
    title,
    done,
    note: done ? ifDone : ifNot,
    next,
  });
  const restored = 'The cluster was restored from a backup, and its jobs are held.';
  return {
    'Get the cluster working': [
      ...(review
        ? [item('Review the restored jobs', false, ['', restored], { label: 'Review Jobs', view: 'restored-jobs' })]
        : []),
      item(
        'Configure the network',
        listening !== null,
        [`The head node listens on ${listening?.address}.`, 'No other machine can reach the head node yet.'],
        { label: 'Go to Network', view: 'network' },
      ),
      item(
        'Add compute nodes',
        total > 1,
        [`The cluster has ${counted(total, 'node')}.`, 'The head node is alone.'],
        'nodes.add',
      ),
      item(
        'Bring nodes online',
        online > 0 && faulty === 0,
        [
          `Online: ${online} of ${counted(total, 'node')}.`,
          faulty > 0 ? `In error: ${counted(faulty, 'node')}.` : 'No node is online, so no job can start.',
        ],
        { label: 'Go to Nodes', view: 'nodes', params: { health: faulty > 0 ? 'Error' : undefined } },
      ),
      item(
        'Run the diagnostics',
        runs.total > 0,
        [`${counted(runs.total, 'test run')} on record.`, 'No test has been run lately.'],
        { label: 'Go to Tests', view: 'tests' },
      ),
      item(
        'Run a job',
        finished > 0,
        [`${counted(finished, 'job')} finished lately.`, 'The lab is an example job that needs nothing installed.'],
        finished > 0 ? 'jobs.new' : 'jobs.runLab',
      ),
    ],
    'When you need them': [
      item(
        'Create a node template',
        withSteps.length > 0,
        [`With steps: ${listed(withSteps)}.`, 'Its steps set each new node up in the same way.'],
        'nodeTemplates.new',
      ),
      item(
        'Add users',
        users.length > 1,
        [`${counted(users.length - 1, 'user')} besides the owner.`, `Only ${users[0]?.name} has access.`],
        'users.add',
      ),
      item(
        'Create a job template',
        withItems.length > 0,
        [`With defaults or limits: ${listed(withItems)}.`, 'Any job may now ask for the whole cluster.'],
        'jobTemplates.new',
      ),
      item(
        'Set up mail',
        !mail.missing,
        [`Mail goes through ${parameters.EmailSmtpServer}.`, 'Get mail about ended jobs and lost nodes.'],
        {
          label: 'Go to Mail',
          view: 'settings',
          params: { page: 'Mail' },
        },
      ),
      backupItem(parameters, backups.rows[0]),
    ],
  };
}
