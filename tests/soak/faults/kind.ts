import type { Machine } from '../machine.ts';
import type { Site } from '../site.ts';

/** A part of a machine has one fault at a time. The faults of different parts overlap. */
type Part = 'process' | 'link' | 'disk' | 'clock' | 'administrator';

export interface FaultKind {
  /** The parts that no other fault may touch meanwhile. */
  holds(machine: Machine, site: Site): string[];
  suits(machine: Machine): boolean;
  /** A kind that takes long comes only in one of so many rounds. */
  everyRounds?: number;
  /** False for a kind that must not make an upgrade fail. */
  isOutage?: false;
  /** Resolves when the fault has been fixed. `lasting` waits for as long as it is to last. */
  inflict(site: Site, machine: Machine, lasting: () => Promise<void>, fault: Fault): Promise<void>;
}

export interface Fault {
  kind: string;
  machine: Machine;
  lastsMs: number;
  /** The pause before the next fault. */
  gapMs: number;
  stepSeconds: number;
  /** Chooses between the two forms of a kind that has them. */
  coin: boolean;
}

export function partsOf({ name }: Machine, ...parts: Part[]): string[] {
  return parts.map((part) => `${name} ${part}`);
}

export function own(...parts: Part[]): FaultKind['holds'] {
  return (machine) => partsOf(machine, ...parts);
}
