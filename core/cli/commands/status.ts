import type { Fault } from '../../contract/api/cluster.ts';
import type { Listening } from '../../contract/api/joining.ts';
import { backupOperation } from '../../model/log-entry.ts';
import { Refusal } from '../../model/refusal.ts';
import { counted } from '../../model/wording.ts';
import { command } from '../command.ts';
import type { Context, ServiceStatus } from '../context.ts';
import { timeText, viewLines, type Field } from '../output/layout.ts';
import { textFilter } from '../output/lists.ts';

type Status = ServiceStatus & { listening: Listening | null; faults: Fault[] };

/** During an upgrade, the head that still runs may lack the method. */
function noneIfUnknown(error: unknown): Fault[] {
  if (error instanceof Refusal && error.code === 'not-found') return [];
  throw error;
}

function headAnswers({ headPid, silentPids }: ServiceStatus): boolean {
  return headPid !== null && !silentPids.includes(headPid);
}

/** Null unless the latest automatic backup failed. */
async function backupFailureTime(context: Context): Promise<number | null> {
  const { api } = await context.services();
  const { rows } = await api('logs.operations', { filters: textFilter('name', backupOperation), limit: 1 });
  return rows[0]?.state === 'FailedToExecute' ? rows[0].startTime : null;
}

function backupField(failureTime: number): Field {
  return ['Backup', `Failed at ${timeText(failureTime)}. See "drover logs operations --search backup".`];
}

export async function statusOf(context: Context): Promise<Status> {
  const services = await context.services();
  const found = await services.status();
  if (!headAnswers(found)) return { ...found, listening: null, faults: [] };
  return {
    ...found,
    listening: await services.api('network.status', {}),
    faults: await services.api('cluster.faults', {}).catch(noneIfUnknown),
  };
}

function faultField({ source, message, count, retryTime }: Fault): Field {
  const retry = retryTime === null ? '' : `, and is suspended until ${new Date(retryTime).toTimeString().slice(0, 8)}`;
  return ['Fault', `${source} failed ${counted(count, 'time')}${retry}: ${message}`];
}

function processText(pid: number | null, silentPids: number[]): string {
  return pid === null ? 'Stopped' : `${silentPids.includes(pid) ? 'Not answering' : 'Running'}, process ${pid}`;
}

function connectionText({ deleted, refusedAsCopy, connected, mismatch }: NonNullable<Status['joined']>): string {
  if (deleted) return 'Has deleted this node';
  if (refusedAsCopy) return 'Not connected, as this is a copy of a node that is in use';
  if (mismatch) return `Connected, but gives it no work. ${mismatch}`;
  return connected ? 'Connected' : 'Not connected';
}

function headFields({ joined, headPid, silentPids, listening, consolePort }: Status): Field[] {
  if (!joined) {
    return [
      ['Head', processText(headPid, silentPids)],
      ['Listening On', listening?.address ?? null],
      ['Certificate', listening?.fingerprint ?? null],
      ['Console Port', consolePort],
    ];
  }
  return [
    ['Cluster', joined.cluster],
    ['Node', joined.node],
    ['Head', connectionText(joined)],
  ];
}

export const status = command({
  summary: 'Show whether the services run, and where their files are.',
  notes: [
    'The exit code is 1 if the head is not running, if a service gives no answer in five seconds, or on a joined node if that is not connected.',
  ],
  examples: ['drover status --json'],
  async run({ show }, context) {
    const found = await statusOf(context);
    // A damaged operations log must not hide the status, which is where such faults are named.
    const failureTime = headAnswers(found) ? await backupFailureTime(context).catch(() => null) : null;
    await show({ ...found, backupFailureTime: failureTime }, () =>
      viewLines([
        ...headFields(found),
        ['Node Manager', processText(found.nodeManagerPid, found.silentPids)],
        ...found.faults.map(faultField),
        ...(failureTime === null ? [] : [backupField(failureTime)]),
        ['Data Folder', found.dataFolder],
        ['Reporting Database', found.reportingDatabase],
        ['Log Folder', found.logFolder],
      ]),
    );
    return found.silentPids.length === 0 && (found.headPid !== null || found.joined?.connected) ? 0 : 1;
  },
});
