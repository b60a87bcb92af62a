/** Which CPUs the runner may use, and how a new process gets only some of them. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { childrenOf } from '../../linux/process-table.ts';
import { cpusPerMask } from '../launch/cpu-binding.ts';
import type { Cpu } from '../platform.ts';
import { libc } from './libc.ts';

const thisThread = 0;
/** Linux can be built for up to 8,192 CPUs. */
const ownMasks = new BigUint64Array(8192 / cpusPerMask);
libc.getAffinity(thisThread, ownMasks.byteLength, ownMasks);

/** The lowest CPU of a list in /sys, which some containers do not mount. */
function firstIn(id: number, list: string): number | undefined {
  const file = `/sys/devices/system/cpu/cpu${id}/topology/${list}`;
  return existsSync(file) ? parseInt(readFileSync(file, 'utf8')) : undefined;
}

/** The CPUs that the node was given, as by Slurm, a container or taskset. */
export function allowedCpus(): Cpu[] {
  const ids = Array.from({ length: ownMasks.length * cpusPerMask }, (_, id) => id);
  return ids
    .filter((id) => (ownMasks[Math.floor(id / cpusPerMask)]! >> BigInt(id % cpusPerMask)) & 1n)
    .map((id) => ({
      id,
      socket: firstIn(id, 'core_siblings_list') ?? 0,
      core: firstIn(id, 'thread_siblings_list') ?? id,
    }));
}

/** Starts on the same CPUs that are less than this apart form a burst. */
const burstGapMs = 50;
const minBurstLength = 20;

interface Burst {
  length: number;
  latestPid: number;
  end: NodeJS.Timeout;
}

const bursts = new Map<BigUint64Array, Burst>();

/** This fails if the CPUs have been taken from the node, and the task then runs unbound. */
function bind(thread: number, masks: BigUint64Array): void {
  libc.setAffinity(thread, masks.byteLength, masks);
}

function threadsOf(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map(Number);
  } catch {
    // The process has exited.
    return [];
  }
}

function bindWithDescendants(pid: number, masks: BigUint64Array): void {
  for (const thread of threadsOf(pid)) {
    bind(thread, masks);
    for (const child of childrenOf(pid, thread)) bindWithDescendants(child, masks);
  }
}

function burstOn(masks: BigUint64Array): Burst {
  const known = bursts.get(masks);
  if (known) return known;
  const end = setTimeout(() => {
    bursts.delete(masks);
    if (burst.length > minBurstLength) bindWithDescendants(burst.latestPid, masks);
  }, burstGapMs);
  const burst: Burst = { length: 0, latestPid: 0, end };
  bursts.set(masks, burst);
  return burst;
}

/**
 * Starts a process on the given CPUs, and returns its id. This thread is bound meanwhile, so that the process is bound
 * from its first instruction.
 *
 * That moves the runner to those CPUs, where it may have to wait, which would slow a sweep of tiny tasks. So in a
 * burst a process is bound just after its start. If it then runs on, so is whatever it had started by then.
 */
export function startBound(masks: BigUint64Array | null, start: () => number): number {
  if (!masks) return start();
  const burst = burstOn(masks);
  burst.end.refresh();
  if (burst.length >= minBurstLength) bind((burst.latestPid = start()), masks);
  else {
    bind(thisThread, masks);
    try {
      burst.latestPid = start();
    } finally {
      bind(thisThread, ownMasks);
    }
  }
  burst.length++;
  return burst.latestPid;
}
