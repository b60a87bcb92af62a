import type { JobDefinition } from '../../../core/contract/api/jobs.ts';
import type { JobState } from '../../../core/model/job-state.ts';

type Task = JobDefinition['tasks'][number];

export interface JobKind extends JobDefinition {
  /** How the job must end, whatever the faults. */
  ends: JobState;
  /** Whether the soak cancels it once it runs. */
  canceled?: boolean;
  /** What its user does once it has failed: requeue it, or requeue its first task with `editedCommand`. */
  repair?: 'requeue' | 'edit';
}

/** See task.sh. */
function task(seconds: number, lines: number, ending: string, more: Task = {}): Task {
  return { commandLine: `bash task.sh ${seconds} ${lines} ${ending}`, ...more };
}

function sweep(end: number): Task {
  return { type: 'ParametricSweep', sweep: { start: 1, end, step: 1 } };
}

/** See worker.sh. */
function workers(steps: number, seconds: number, lines: number, ending: string, more: Task = {}): Task {
  return { commandLine: `bash worker.sh ${seconds} ${lines} ${ending}`, worker: true, ...sweep(steps), ...more };
}

/** Adds node preparation and release tasks. See task.sh for the lock. */
function prepared(...tasks: Task[]): Task[] {
  const locking = (lock: string, each: Task): Task => ({
    ...each,
    commandLine: `NODE_LOCK=${lock} ${each.commandLine}`,
  });
  return [
    ...tasks.map((each) => locking('shared', each)),
    locking('exclusive', task(0.3, 0, 'exit', { type: 'NodePrep' })),
    locking('exclusive', task(0.3, 0, 'exit', { type: 'NodeRelease' })),
  ];
}

function job(ends: JobState, tasks: Task[], settings: JobDefinition['settings'] = {}): JobKind {
  return { ends, tasks, settings };
}

export const editedCommand: string = task(0.3, 5, 'exit').commandLine!;

export const jobKinds: Record<string, JobKind> = {
  // Short enough to be sent ahead.
  quick: job('Finished', [task(0, 0, 'exit', sweep(30))]),
  sweep: job('Finished', [task(1, 10, 'exit', sweep(8))]),
  chain: job('Finished', [
    task(0.3, 0, 'exit', { name: 'first', ...sweep(2) }),
    task(0.3, 0, 'exit', { name: 'second', dependsOn: ['first'] }),
    task(0.3, 0, 'exit', { dependsOn: ['second'] }),
  ]),
  wide: job('Finished', [task(1, 0, 'exit', { size: { unit: 'Core', min: 3, max: 3 } })], { singleNode: true }),
  // Long enough to be freed of its lease. Its run times are longer than any soak, and shorter than a step of the clock.
  long: job('Finished', [task(1, 20, 'linger', { runTime: 3000 })], { runTime: 3000 }),
  unrepeatable: job('Finished', [task(3, 0, 'exit', { rerunnable: false, ...sweep(3) })]),
  chatty: job('Finished', [task(0.5, 100_000, 'exit')]),
  // More than a runner keeps in memory, so that a node's full disk can cut it.
  loud: job('Finished', [task(0, 800_000, 'exit')]),
  failing: job('Failed', [task(0.5, 0, 'fail')]),
  dying: job('Failed', [task(0.5, 0, 'die')]),
  overrunning: job('Failed', [task(0, 0, 'hang', { runTime: 2 })]),
  overdue: job('Canceled', [task(0, 0, 'hang')], { runTime: 3 }),
  canceled: { ...job('Canceled', [task(0, 0, 'hang', sweep(2))]), canceled: true },
  quickWorkers: job('Finished', [
    workers(30, 0, 3, 'exit', { name: 'steps' }),
    task(0, 0, 'exit', { dependsOn: ['steps'] }),
  ]),
  slowWorkers: job('Finished', [workers(6, 1, 1000, 'exit')]),
  dyingWorkers: job('Failed', [workers(2, 0.2, 0, 'die')]),
  canceledWorkers: { ...job('Canceled', [workers(2, 0, 0, 'hang')]), canceled: true },
  prepared: job('Finished', prepared(task(0.7, 0, 'exit', sweep(8)))),
  preparedWorkers: job('Finished', prepared(workers(12, 0, 0, 'exit'))),
  preparedCanceled: { ...job('Canceled', prepared(task(0, 0, 'hang', sweep(2)))), canceled: true },
  // Two steps fail, which is too few for their node to be suspected.
  requeued: { ...job('Finished', prepared(task(0.3, 2, 'falter', sweep(6)))), repair: 'requeue' },
  edited: {
    ...job('Finished', [
      task(0.3, 0, 'fail', { name: 'wrong' }),
      task(0.3, 0, 'exit', { dependsOn: ['wrong'] }),
      task(0.3, 0, 'exit', sweep(3)),
    ]),
    repair: 'edit',
  },
};
