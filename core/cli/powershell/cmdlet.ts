/**
 * The PowerShell module's cmdlets are declared and run here. script.ts turns the declarations into PowerShell
 * functions, and these send their parameters to serve.ts, which runs in one process for a whole PowerShell session.
 */
import type { Command } from '../command.ts';
import type { Context } from '../context.ts';
import type { Parameters, Values } from './parameters.ts';

/** A Date becomes a local DateTime, an array a list, and a plain object a custom object. */
export type Fields = Record<string, unknown>;

/** The properties that are sent of an object that a script passes in. A bare name or number arrives as `Name`. */
export interface Identity {
  Id?: number | string;
  Name?: string;
  JobId?: number;
  TaskId?: number;
  SubTaskId?: number | null;
  Scheduler?: string;
  /** Of a job template's permissions. */
  Entries?: string | string[];
}

export interface Session extends Context {
  /** Objects reach the pipeline when the cmdlet has ended. A generator is read only as fast as the pipeline goes. */
  emit: (type: ObjectType, objects: Iterable<Fields>) => void;
  warn: (message: string) => void;
  /** Obeys -WhatIf and -Confirm. The cmdlet must declare `confirm`. */
  shouldProcess: (target: string, action: string) => Promise<boolean>;
  /** A refusal of one item is reported, and the others go on. Each item has its own request id. */
  each: <Item>(items: Item[], act: (item: Item) => Promise<unknown>) => Promise<void>;
  /** Runs a command of the command line, and gives what `--json` would print. */
  command: <Shown>(
    command: Command,
    call: { options?: Fields; operands?: (string | number)[]; words?: string[] },
  ) => Promise<Shown>;
}

export interface Cmdlet<Declared extends Parameters = Parameters> {
  summary: string;
  /** -Scheduler and -ClusterConnectionString are added. */
  parameters: Declared;
  /** HPC Pack's parameters that Drover does not honour, each with what to do instead. */
  refuses?: Record<string, string>;
  /** Gives it -WhatIf and -Confirm. With High it asks unless told not to. */
  confirm?: 'Medium' | 'High';
  /** Runs it once with all that was piped to this list parameter, instead of once for each item. */
  gathers?: string;
  /** What it throws is a non-terminating error. */
  run(given: Values<Declared>, session: Session): Promise<unknown>;
}

export function cmdlet<Declared extends Parameters>(declaration: Cmdlet<Declared>): Cmdlet {
  return declaration as Cmdlet;
}

export type Method = (self: Identity, session: Session, values: unknown[]) => Promise<unknown>;

/** One of HPC Pack's .NET enums, which scripts name and compare by number. */
export interface EnumType {
  /** With its namespace. */
  name: string;
  values: Record<string, number>;
  isFlags?: boolean;
}

export function numberedEnum(name: string, names: readonly string[]): EnumType {
  return { name, values: Object.fromEntries(names.map((each, place) => [each, place])) };
}

export interface ObjectType {
  /** HPC Pack's name for it, without the namespace. */
  name: string;
  /** The columns of its default table, with their widths. */
  table: Record<string, number>;
  /** The properties that are emitted as the name of an enum's value. */
  enums?: Record<string, EnumType>;
  /** Enums that scripts compare a property with, though it stays text because HPC Pack's numbers are not known. */
  comparedWith?: EnumType[];
  /** The object takes the values of what its method emits, so `Refresh` only has to emit it again. */
  methods?: Record<string, Method>;
  /** By the name of a method, the properties that it supplies when one of them is read and the object lacks it. */
  deferred?: Record<string, string[]>;
  /** The properties that a script might set in the hope of changing the cluster. Guarding all would slow long lists. */
  readOnly?: string[];
}

export function dateOf(time: number | null | undefined): Date | null {
  return time === null || time === undefined ? null : new Date(time);
}

export function capitalized(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** Every field of an API row, with a capital letter or under its name in `renamed`. Times become dates. */
export function fieldsOf(row: object, renamed: Record<string, string> = {}): Fields {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => [
      renamed[name] ?? capitalized(name),
      typeof value === 'number' && /^[a-z]+(Time|Start)$/.test(name) ? new Date(value) : value,
    ]),
  );
}
