import { expect, test } from 'vitest';
import { withoutGaps } from './timeline-gaps.ts';

const span = (startTime, endTime) => ({ node: 'A', core: 0, task: 1, subtask: null, state: null, startTime, endTime });

test('only the time in which no core was held is left out', () => {
  const layout = withoutGaps([span(50_000, null), span(3000, 3500), span(1000, 5000), span(1100, 1200)], 50_300);
  expect(layout).toMatchObject({ lengthMs: 4300, leftOutMs: 45_000 });
  expect(layout.spans.map(({ offsetMs, ms }) => `${offsetMs}+${ms}`)).toEqual([
    '0+4000',
    '100+100',
    '2000+500',
    '4000+300',
  ]);
});
