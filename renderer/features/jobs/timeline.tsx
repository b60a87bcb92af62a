import { styled } from '@mui/material/styles';
import type { MouseEvent, ReactNode } from 'react';
import type { JobTimeline } from '../../../core/contract/api/jobs.ts';
import { taskIdText } from '../../../core/model/task-state.ts';
import { counted } from '../../../core/model/wording.ts';
import { useApi } from '../../api/queries.ts';
import { groupBy } from '../../app/group-by.ts';
import { durationText, timeText } from '../../ui/format.ts';
import { useNow } from '../../ui/hooks.ts';
import { Row, Sheet } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { colorOf, Status, toneOf } from '../../ui/status.tsx';
import { openTask } from '../tasks/open.ts';
import { withoutGaps, type PlacedSpan } from './timeline-gaps.ts';

const spanStates = ['Running', 'Finished', 'Failed', 'Requeued'];

const Chart = styled('div')(({ theme: { palette } }) => ({
  display: 'grid',
  gridTemplateColumns: 'max-content minmax(0, 1fr)',
  gap: '3px 12px',
  alignItems: 'center',
  fontSize: 12,
  color: palette.text.secondary,
  svg: { width: '100%', height: 20, background: palette.action.hover, borderRadius: 3 },
  rect: { height: '100%', fill: palette.divider },
  'rect[data-task]': { cursor: 'pointer', '&:hover': { fill: palette.text.primary } },
  // Every other span is lighter, so that neighbours can be told apart however narrow they are.
  'rect:nth-of-type(even)': { opacity: 0.7 },
  ...Object.fromEntries(spanStates.map((state) => [`.${state}`, { fill: colorOf(palette, toneOf(state)) }])),
}));

function Lanes({ jobId, timeline }: { jobId: number; timeline: JobTimeline }): ReactNode {
  const { spans, lengthMs, leftOutMs } = withoutGaps(timeline.spans, useNow());
  const percent = (ms: number): string => `${(100 * ms) / lengthMs}%`;
  const lanes = groupBy(spans, ({ node, core }) => `${node}, core ${core}`);

  function bar({ task, subtask, state, offsetMs, ms }: PlacedSpan, index: number): ReactNode {
    const what =
      task === null
        ? 'Held with no task'
        : `Task ${taskIdText({ jobId, task, subtask: subtask ?? undefined })}, ${state}`;
    return (
      <rect
        key={index}
        className={state ?? undefined}
        x={percent(offsetMs)}
        width={percent(Math.max(ms, lengthMs / 1500))}
        data-task={task}
        data-subtask={subtask}
      >
        <title>{`${what}, ${durationText(ms)}`}</title>
      </rect>
    );
  }

  function open({ target }: MouseEvent): void {
    const { task, subtask } = (target as SVGElement).dataset;
    if (task) openTask({ jobId, task: Number(task), subtask: subtask ? Number(subtask) : undefined });
  }

  return (
    <Sheet>
      <Row sx={{ gap: 2.5, flexWrap: 'wrap' }}>
        {spanStates.map((state) => (
          <Status key={state} state={state} />
        ))}
        <Status state="Held with no task" />
        {leftOutMs > 0 && <span>{`${durationText(leftOutMs)} with no core held is left out.`}</span>}
        {!timeline.complete && (
          <span style={{ marginLeft: 'auto' }}>Only the last {counted(spans.length, 'run')} are shown.</span>
        )}
      </Row>
      <Chart onClick={open}>
        <span>{timeText(spans[0]!.startTime)}</span>
        <Row sx={{ justifyContent: 'space-between' }}>
          {[0, 0.25, 0.5, 0.75, 1].map((share) => (
            <span key={share}>{share === 0 ? 0 : durationText(share * lengthMs)}</span>
          ))}
        </Row>
        {[...lanes]
          .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
          .flatMap(([name, lane]) => [
            <span key={name}>{name}</span>,
            <svg
              key={`${name} runs`}
              role="img"
              aria-label={`${name}: ${counted(lane.filter(({ task }) => task !== null).length, 'task')}`}
            >
              {lane.map(bar)}
            </svg>,
          ])}
      </Chart>
    </Sheet>
  );
}

/** Which core ran what, and when. */
export function Timeline({ jobId }: { jobId: number }): ReactNode {
  return (
    <Loaded query={useApi('jobs.timeline', { jobId })}>
      {(timeline) =>
        timeline.spans.length > 0 ? (
          <Lanes jobId={jobId} timeline={timeline} />
        ) : (
          <Empty text="No core is on record for this job." />
        )
      }
    </Loaded>
  );
}
