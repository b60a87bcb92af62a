import { useEffect, useRef, useState } from 'react';
import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { counted } from '../../../core/model/wording.ts';
import { useApi } from '../../api/queries.ts';
import { useConsole } from '../../app/console-context.ts';
import { desktop } from '../../app/desktop.ts';
import { openJob } from './open.ts';
import { jobTitle } from './subject.ts';

/** A burst of ended jobs must not bury the desktop. */
const mostAtOnce = 3;

function notify(job: JobRow): void {
  const body = job.errorMessage || `${counted(job.finished, 'task')} finished.`;
  desktop?.request('notify', { title: `${jobTitle(job)} – ${job.state}`, body, tag: String(job.id) });
}

/** Shows a desktop notification when one of the user's jobs ends. */
export function JobNotices(): null {
  const [since] = useState(Date.now);
  const toldUntil = useRef(since);
  const ended = useApi('jobs.list', {
    filters: [
      { column: 'owner', operator: '=', value: useConsole().summary.caller.name },
      { column: 'type', operator: '=', value: 'Batch' },
      { column: 'endTime', operator: '>', value: since },
    ],
    sort: { column: 'endTime', descending: true },
    limit: mostAtOnce,
  }).data?.rows;

  useEffect(() => {
    for (const job of ended?.filter(({ endTime }) => endTime! > toldUntil.current).reverse() ?? []) {
      notify(job);
      toldUntil.current = job.endTime!;
    }
  }, [ended]);
  useEffect(() => desktop?.on('noticeClicked', (tag) => openJob(Number(tag))), []);
  return null;
}
