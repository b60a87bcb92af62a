import type { World } from './world.ts';

export interface Case {
  /** What it times, as `Surface.names` has it. */
  name: string;
  /** The same on both clusters. */
  label: string;
  /** Gets ready, untimed, and gives the work to time. */
  prepare: () => Promise<() => Promise<unknown>>;
  /** It changes nothing, so it may be timed again. */
  repeats: boolean;
}

/** One way into the cluster. */
export interface Surface {
  /** All that it offers, from the product's own declarations. */
  names: string[];
  /** They run in order, and changes build on those before. */
  cases: (world: World) => Case[];
  /** By a name or the start of one, why there is no case. */
  untimed: Record<string, string>;
}
