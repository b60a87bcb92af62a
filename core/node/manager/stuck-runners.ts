/** Resumes or kills runners that do not answer the node manager. */
import type { ServiceLog } from '../../host/logs/service-log.ts';
import type { RunnerLink } from './runner-link.ts';
import { system } from './this-system.ts';

const maxContinuesPerMinute = 3;

/** When each runner was continued, within the last minute. */
const continuedAt = new WeakMap<RunnerLink, number[]>();

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // The runner has ended meanwhile, which its link will notice.
  }
}

/**
 * A runner that a signal has suspended is continued. If it is suspended again and again, as a task can do to its own
 * runner, it is killed, so that one account cannot keep the node from the others.
 */
export function checkRunner(link: RunnerLink, log: ServiceLog): void {
  const runner = link.isStarting || link.silentChecks >= 2 ? system.findRunner(link.record.id) : null;
  if (runner?.isSuspended) {
    const now = performance.now();
    const recent = (continuedAt.get(link) ?? []).filter((time) => now - time < 60_000);
    continuedAt.set(link, [...recent, now]);
    const shouldKill = recent.length >= maxContinuesPerMinute;
    const action = shouldKill ? 'Killing' : 'Continuing';
    log.write('Warning', `${link.fault} It has been suspended. ${action} process ${runner.pid}.`);
    signal(runner.pid, shouldKill ? 'SIGKILL' : 'SIGCONT');
  }
  link.check();
}

/** Kills a stuck runner so that the node can stop. Its tasks are then killed like those of any dead runner. */
export async function killRunner(link: RunnerLink, log: ServiceLog): Promise<{ failure: string } | null> {
  const runner = system.findRunner(link.record.id);
  if (!runner) return { failure: `runner ${link.record.id} does not answer, so end its process` };
  log.write('Warning', `${link.fault} Killing process ${runner.pid}.`);
  signal(runner.pid, 'SIGKILL');
  await link.ended;
  return null;
}
