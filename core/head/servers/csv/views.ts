import { spawn } from 'node:child_process';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { installed } from '../../../host/installation.ts';
import type { DayRange } from '../../../model/days.ts';
import { limits } from '../../../model/limits.ts';
import { Refusal } from '../../../model/refusal.ts';
import { timesOf } from '../../features/reports/totals/calendar.ts';
import type { ViewRequest } from './view-process.ts';

/** Power BI asks for several tables at once, and there are eight views. */
const maxDownloads = 8;

/** The column by which a row belongs to a day. */
const dayColumns: Record<string, string> = {
  AllocationHistoryView: 'StartTime',
  JobHistoryView: 'EventTime',
  NodeEventHistoryView: 'EventTime',
  DailyNodeStatView: 'Date',
};

function utcText(time: number): string {
  return new Date(time).toISOString().slice(0, -1).replace('T', ' ');
}

/** `view` must be the name of one. The days are the head node's, as in a report, though the views' times are in UTC. */
export function queryOf(view: string, days: DayRange | undefined): Pick<ViewRequest, 'sql' | 'parameters'> {
  const [sql, column] = [`SELECT * FROM "${view}"`, dayColumns[view]];
  if (!days) return { sql, parameters: [] };
  if (!column) throw new Refusal('invalid', `${view} has no dates, so it takes no range.`);
  const { start, end } = timesOf(days);
  const parameters = column === 'Date' ? [days.from, days.to] : [utcText(start), utcText(end - 1)];
  return { sql: `${sql} WHERE ${column} BETWEEN ? AND ?`, parameters };
}

/** Each download is read and written by a process of its own, so the head only passes its bytes on. */
export class ViewDownloads {
  #running: number = 0;

  /** The stream fails unless the process wrote every row, so a part is never taken for the whole. */
  start(request: ViewRequest, gone: AbortSignal): Readable {
    if (this.#running === maxDownloads)
      throw new Refusal('unavailable', `${maxDownloads} views are being downloaded. Try again when one has ended.`);
    const child = spawn(process.execPath, [installed('dist/head/csv.js'), JSON.stringify(request)], {
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
      signal: gone,
      // A reader that stalls would keep its snapshot, and the database's log could not be emptied.
      timeout: limits.sqlSeconds * 1000,
      killSignal: 'SIGKILL',
    });
    this.#running++;
    // This comes first, since a process that could not start for lack of file descriptors has no streams.
    const exit = new Promise<unknown>((resolve) => {
      child.on('error', resolve).on('exit', (code, signal) => resolve(code ?? signal));
    }).finally(() => this.#running--);
    // Node throws away what nobody reads yet when a process exits, and a listener prevents that.
    child.stdout.on('readable', () => {});
    const errors = text(child.stderr).catch(String);

    async function* pieces(): AsyncGenerator<Buffer> {
      yield* child.stdout;
      const outcome = await exit;
      if (outcome !== 0) throw new Error(`The view's process ended with ${String(outcome)}. ${await errors}`);
    }
    return Readable.from(pieces(), { objectMode: false }).on('close', () => {
      child.kill('SIGKILL');
      child.stdout.destroy();
    });
  }
}
