export type { Fault } from './faults/kind.ts';
