/** What a few processes are doing right now, read from /proc without a scan of the process table. */
import { fstatSync, readdirSync, statSync, type Stats } from 'node:fs';
import { childrenOf, readProcessFile, statFieldsOf } from '../../linux/process-table.ts';

/** The numbers of the system calls that wait for input, for a child, and for another thread. */
const calls =
  process.arch === 'arm64'
    ? { read: ['63', '65'], wait: ['260', '95'], futex: '98' }
    : { read: ['0', '19'], wait: ['61', '247'], futex: '202' };

/** The process, and those that descend from it through their parents' first threads. */
export function familyOf(pid: number): number[] {
  return [pid, ...childrenOf(pid, pid).flatMap(familyOf)];
}

export function isComputing(pid: number): boolean {
  const [state] = statFieldsOf(pid);
  return state === 'R' || state === 'D';
}

/** The pipe that the process is blocked on, `child` if it waits for one, or null if it may yet go on by itself. */
function blockerOf(pid: number): Stats | 'child' | null {
  const callOf = (thread: string): string[] => readProcessFile(pid, `task/${thread}/syscall`).split(' ');
  try {
    const [call = '', descriptor] = callOf(String(pid));
    if (!calls.read.includes(call) && !calls.wait.includes(call)) return null;
    const others = readdirSync(`/proc/${pid}/task`).filter((thread) => Number(thread) !== pid);
    if (others.some((thread) => callOf(thread)[0] !== calls.futex)) return null;
    if (calls.wait.includes(call)) return 'child';
    const file = statSync(`/proc/${pid}/fd/${Number(descriptor)}`);
    return file.isFIFO() ? file : null;
  } catch {
    // The process has exited, or has gained rights that hide it.
    return null;
  }
}

/** Whether none of the processes can go on until something is written to the pipe with this descriptor. */
export function waitsForPipe(pids: number[], descriptor: number): boolean {
  const { dev, ino } = fstatSync(descriptor);
  const blockers = pids.map(blockerOf);
  const pipes = blockers.filter((blocker) => blocker !== null && blocker !== 'child');
  // A named pipe is on another device, and may be written from outside.
  return !blockers.includes(null) && pipes.every((pipe) => pipe.dev === dev) && pipes.some((pipe) => pipe.ino === ino);
}
