import { nameKey } from '../../model/node.ts';
import type { Task } from './task.ts';

export interface Doomed {
  task: Task;
  /** The task that it depends on, which did not finish. */
  cause: Task;
}

/** All the tasks of one name. */
interface Group {
  unended: Set<Task>;
  unfinished: Task | null;
  dependents: Task[];
}

/** Which tasks of a job still wait for others. */
export class Dependencies {
  readonly #groups = new Map<string, Group>();
  readonly #held = new Set<Task>();

  add(tasks: readonly Task[]): void {
    for (const task of tasks) {
      const group = this.#group(task.settings.name);
      if (!task.hasEnded) group.unended.add(task);
      else if (task.state !== 'Finished') group.unfinished ??= task;
      const { queued, running, finished, failed } = task.counts;
      const begun = running + finished + failed > 0 || queued > task.pending;
      if (task.hasEnded || begun || task.settings.dependsOn.length === 0) continue;
      this.#held.add(task);
      for (const name of task.settings.dependsOn) this.#group(name).dependents.push(task);
    }
  }

  holds(task: Task): boolean {
    return this.#held.has(task);
  }

  awaitedBy(task: Task): string[] {
    return task.settings.dependsOn.filter((name) => this.#group(name).unended.size > 0);
  }

  /** Lets the task go if it waits for nothing more. Returns the task that dooms it, if one does. */
  review(task: Task): Task | undefined {
    if (!this.#held.has(task) || task.hasEnded) return undefined;
    const groups = task.settings.dependsOn.map((name) => this.#group(name));
    const cause = groups.find((group) => group.unfinished)?.unfinished;
    if (cause && task.job.settings.failDependentTasks) return cause;
    if (groups.every((group) => group.unended.size === 0)) this.#held.delete(task);
    return undefined;
  }

  /** Returns the tasks that are worth another review. */
  ended(task: Task): Task[] {
    const group = this.#group(task.settings.name);
    if (!group.unended.delete(task)) return [];
    const firstToFail = task.state !== 'Finished' && group.unfinished === null;
    if (firstToFail) group.unfinished = task;
    return firstToFail || group.unended.size === 0 ? group.dependents.toReversed() : [];
  }

  #group(name: string): Group {
    let group = this.#groups.get(nameKey(name));
    if (!group) this.#groups.set(nameKey(name), (group = { unended: new Set(), unfinished: null, dependents: [] }));
    return group;
  }
}
