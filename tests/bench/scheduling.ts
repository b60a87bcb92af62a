import { atMost, type Finding } from './measure.ts';
import { measureScheduler } from './scheduler.ts';

export async function schedulingCost(): Promise<Finding[]> {
  return (['Queued', 'Balanced'] as const).flatMap((SchedulingMode) => {
    const { submit, taskEnd } = measureScheduler({ SchedulingMode });
    const setting = `100,000 jobs queued on 2,000 nodes, ${SchedulingMode} mode`;
    return [
      atMost(`Scheduling a submit; ${setting}`, submit.meanMs, 'ms', 1),
      atMost("Scheduling a task's end; the same", taskEnd.meanMs, 'ms', 1),
    ];
  });
}
