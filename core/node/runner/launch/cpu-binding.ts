/** Maps the cores that the head grants, which it numbers from 0, to the CPUs that the node's processes may use. */
import type { Cpu } from '../platform.ts';

/** The size of a Windows processor group. */
export const cpusPerMask = 64;

/**
 * The CPUs of each of the node's cores, or null if it offers more cores than it has CPUs.
 *
 * A node that offers fewer divides all its CPUs among them. It may share the machine with other nodes, or with other
 * containers or Slurm jobs, and these would otherwise all crowd its first CPUs.
 */
export function cpusByCore(cpus: readonly Cpu[], cores: number): number[][] | null {
  if (cores > cpus.length) return null;
  const sorted = cpus.toSorted((a, b) => a.socket - b.socket || a.core - b.core || a.id - b.id);
  const startOf = (core: number): number => Math.floor((core * sorted.length) / cores);
  const shares = Array.from({ length: cores }, (_, index) => {
    const start = startOf(index);
    const { socket, core } = sorted[start]!;
    const thread = start - sorted.findIndex((cpu) => cpu.socket === socket && cpu.core === core);
    return { socket, thread, ids: sorted.slice(start, startOf(index + 1)).map(({ id }) => id) };
  });
  // The scheduler grants low numbers first, so a socket's second hyperthreads come after all its first ones.
  return shares.sort((a, b) => a.socket - b.socket || a.thread - b.thread).map(({ ids }) => ids);
}

/** The CPUs as a mask for each 64 of them, up to the last of `all`. */
function masksOf(ids: readonly number[], all: readonly Cpu[]): BigUint64Array {
  const masks = new BigUint64Array(Math.floor(Math.max(...all.map(({ id }) => id)) / cpusPerMask) + 1);
  for (const id of ids) masks[Math.floor(id / cpusPerMask)]! |= 1n << BigInt(id % cpusPerMask);
  return masks;
}

export interface Binding {
  masks: BigUint64Array;
  /** The masks in hexadecimal, with commas between. */
  text: string;
}

const maxCached = 4096;

/** Works out each binding once, since a job of many small tasks asks for the same few again and again. */
export class CpuBindings {
  readonly #cpus: readonly Cpu[];
  readonly #cache = new Map<string, Binding | null>();

  constructor(cpus: readonly Cpu[]) {
    this.#cpus = cpus;
  }

  /** Null if a task on these of the node's cores is left unbound. */
  of(cores: readonly number[], nodeCores: number): Binding | null {
    if (cores.length === 0 || cores.length >= nodeCores) return null;
    const key = `${nodeCores} ${cores.join()}`;
    let binding = this.#cache.get(key);
    if (binding === undefined) {
      if (this.#cache.size === maxCached) this.#cache.clear();
      this.#cache.set(key, (binding = this.#bind(cores, nodeCores)));
    }
    return binding;
  }

  #bind(cores: readonly number[], nodeCores: number): Binding | null {
    const byCore = cpusByCore(this.#cpus, nodeCores);
    const ids = cores.flatMap((core) => byCore?.[core] ?? []);
    if (ids.length === 0) return null;
    const masks = masksOf(ids, this.#cpus);
    return { masks, text: Array.from(masks, (mask) => mask.toString(16)).join() };
  }
}
