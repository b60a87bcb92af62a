import { sweepIndex, withIndex } from '../../model/sweep.ts';
import type { Scheduler } from '../../scheduler/scheduler.ts';
import type { Nodes } from '../nodes/nodes.ts';
import type { Journal } from '../services.ts';
import type { Attempt } from './attempt.ts';
import { demandOf } from './demand.ts';
import type { Job } from './job.ts';
import type { Queue } from './queue.ts';

/**
 * A node that lacks a task's working folder or account fails it at once, and so would take and fail a whole sweep.
 * Instead the job leaves that node. Only when no node has what is missing is it the task's own fault.
 */
export class Misfits {
  readonly #journal: Journal;
  readonly #scheduler: Scheduler;
  readonly #nodes: Nodes;
  readonly #queue: Queue;
  /** The nodes that have failed each working folder. It is taken as written, since nodes may expand it differently. */
  readonly #lacking = new WeakMap<Job, Map<string, Set<string>>>();

  constructor(journal: Journal, scheduler: Scheduler, nodes: Nodes, queue: Queue) {
    this.#journal = journal;
    this.#scheduler = scheduler;
    this.#nodes = nodes;
    this.#queue = queue;
    journal.on('jobStateChanged', ({ job }) => {
      if (job.isActive) return;
      this.#lacking.delete(job);
      job.holding?.unfit.clear();
    });
  }

  /** Whether another node is left to try the attempt's sub-task on. If so, the job is steered there. */
  triesElsewhere({ node, subtask: { task, number } }: Attempt, message: string): boolean {
    const { job } = task;
    if (!job.isActive || task.perNode || task.settings.requiredNodes.length > 0) return false;
    const { workDirectory, sweep } = task.settings;
    const folder = sweep ? withIndex(workDirectory, sweepIndex(sweep, number)) : workDirectory;
    const byFolder = this.#lacking.get(job) ?? new Map<string, Set<string>>();
    const tried = (byFolder.get(folder) ?? new Set<string>()).add(node);
    this.#lacking.set(job, byFolder.set(folder, tried));

    const { unfit } = job.hold();
    const isHopeful = this.#fitsWithout(job, tried);
    if (isHopeful && !unfit.has(node))
      this.#journal.emit('jobRemarked', { job, message: `The job leaves ${node} for other nodes. ${message}` });
    // Tasks may lack different things on different nodes, so the job never gives up all of them.
    const all = new Set([...unfit, ...tried]);
    this.#leave(job, !isHopeful ? new Set() : this.#fitsWithout(job, all) ? all : tried);
    return isHopeful;
  }

  #leave(job: Job, nodes: Set<string>): void {
    const holding = job.hold();
    if (nodes.size === holding.unfit.size && [...nodes].every((node) => holding.unfit.has(node))) return;
    holding.unfit = new Set(nodes);
    this.#queue.offer(job);
  }

  /** Nodes out of service do not count, or a mistyped folder would wait for them instead of failing. */
  #fitsWithout(job: Job, nodes: Set<string>): boolean {
    const request = this.#queue.requestOf(job);
    if (!request) return false;
    const { unfit } = job.hold();
    const excludedNodes = [
      ...request.excludedNodes.filter((name) => !unfit.has(name)),
      ...this.#nodes.all().flatMap(({ name, isInService }) => (isInService && !nodes.has(name) ? [] : name)),
    ];
    return !this.#scheduler.neverFits({ ...request, excludedNodes }, Math.max(demandOf(job, request).min, 1));
  }
}
