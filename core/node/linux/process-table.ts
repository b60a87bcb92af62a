import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

/** Returns an empty string if the process has exited or may not be read. */
export function readProcessFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}

/** The fields of the process's `stat`, from its state on. The program's name before them may hold anything. */
export function statFieldsOf(pid: number): string[] {
  const stat = readProcessFile(pid, 'stat');
  return stat === '' ? [] : stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

export function childrenOf(pid: number, thread: number): number[] {
  return readProcessFile(pid, `task/${thread}/children`).split(' ').filter(Boolean).map(Number);
}

export function allPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

export function livingProcesses(): ProcessEntry[] {
  return allPids().flatMap((pid) => {
    const fields = statFieldsOf(pid);
    const [state, parent, group] = fields;
    // A process whose first thread has ended reads as a zombie while its other threads work on.
    const dead = state === undefined || ((state === 'Z' || state === 'X') && Number(fields[17]) <= 1);
    return dead ? [] : [{ pid, parent: Number(parent), group: Number(group) }];
  });
}

/** The given processes and all that descend from them. */
export function withDescendants(roots: ProcessEntry[], children: Map<number, ProcessEntry[]>): ProcessEntry[] {
  const found = new Set(roots);
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

export function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // The process has exited or gained privileges. The next scan of the process table shows which.
    }
  }
}
