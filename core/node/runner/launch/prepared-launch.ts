/** This folder turns the head's launch into what a process starts with: its command line, environment and paths. */
import os from 'node:os';
import type { AttemptOrder, Launch, Slot } from '../../../contract/node-protocol.ts';
import { thisPlatform } from '../../../host/installation.ts';
import type { Variables } from '../../../model/property.ts';
import { withIndex } from '../../../model/sweep.ts';
import { sessionName, tracedLine, traceFolder, type Trace } from '../../mpi/tracing.ts';
import type { Account, Command, Spawner } from '../platform.ts';
import { withParentShell } from '../signals.ts';
import { confinementOf } from './confinement.ts';
import { Environment } from './environment.ts';
import { pathsHavePlaceholder, withInput } from './input-line.ts';
import { writeScript } from './script.ts';
import { configureMpi, slotDefaults, slotVariables } from './slot-variables.ts';
import { addTaskCommands } from './task-commands.ts';
import { locatePaths, pathsMayVary, type TaskPaths } from './task-paths.ts';

export interface Invocation extends Command, TaskPaths {
  /** With the folder of a stored script. All are removed when the attempt ends. */
  hostFiles: string[];
  /** Null if the attempt's MPI calls are not traced. */
  trace: Trace | null;
}

/** What successive attempts in one slot share. */
interface SlotSetup {
  environment: Environment;
  /** Variables that Drover sets and that an attempt cannot override. */
  reserved: Variables;
  /** Null if they may differ between attempts. */
  paths: TaskPaths | null;
  cpuMasks: Command['cpuMasks'];
}

/** Computes once what the attempts of one launch share, and builds each attempt's invocation from it. */
export class PreparedLaunch {
  readonly spawner: Spawner;
  readonly impersonate: NonNullable<Account['impersonate']>;
  readonly #launch: Launch;
  readonly #account: Account;
  readonly #nodeVariables: Variables;
  readonly #launchNames: string;
  readonly #slotSetups = new WeakMap<Slot, SlotSetup>();

  constructor(launch: Launch, account: Account, nodeVariables: Variables, spawner: Spawner) {
    this.spawner = spawner;
    this.impersonate = account.impersonate ?? ((action) => action());
    this.#launch = launch;
    this.#account = account;
    this.#nodeVariables = nodeVariables;
    this.#launchNames = Object.keys({ ...launch.environment, ...Object.fromEntries(launch.extensions ?? []) }).join(
      ',',
    );
  }

  invocation({ index, input, environment: own, place = 0, isolated }: AttemptOrder, slot: Slot): Invocation {
    const launch = this.#launch;
    const shared = this.#slotSetups.get(slot) ?? this.#setUpSlot(slot, place);
    const environment = new Environment(shared.environment);
    let names = this.#launchNames;
    for (const name in own) {
      if (!Object.hasOwn(shared.reserved, name)) environment.apply(name, own[name]!);
      if (!Object.hasOwn(launch.environment, name)) names += names ? `,${name}` : name;
    }
    for (const [name, value] of launch.extensions ?? [])
      if (!Object.hasOwn(shared.reserved, name)) environment.apply(name, value);
    environment.set('CCP_ENVLIST', names);
    // The node's template may set another PATH.
    addTaskCommands(environment);

    const step = input === undefined ? launch : withInput(launch, input, environment);
    const { folder, shownFolder, streams } =
      shared.paths ?? locatePaths(step, index, environment, this.#account.home, input);
    const hostFiles = configureMpi(slot, environment);
    const command = this.#withScript(withIndex(step.commandLine, index), environment, hostFiles);
    const line = isolated ? withParentShell(command) : command;
    const { cpuMasks } = shared;
    const invocation = { line, folder, shownFolder, environment, cpuMasks, streams, hostFiles, trace: null };
    if (!launch.traced) return invocation;
    // Ranks on another node start in mpiexec's folder, which need not be the task's, so they are told where traces go.
    const traces = (place > 0 && environment.get('CCP_MPI_TRACE_DIR')) || traceFolder(folder, environment.all());
    const session = process.platform === 'win32' ? sessionName(slot[place]?.node ?? '') : null;
    environment.set('CCP_MPI_TRACE_DIR', traces);
    if (session) environment.set('DROVER_TRACE_SESSION', session);
    return { ...invocation, line: tracedLine(line), trace: { folder: traces, session } };
  }

  /** Writes the stored script, if there is one, and adds its folder to the files that go when the attempt ends. */
  #withScript(commandLine: string, environment: Environment, temporaryFiles: string[]): string {
    const { script } = this.#launch;
    if (!script) return commandLine;
    // On Windows, the service's own temporary folder is closed to other accounts.
    const parent = (thisPlatform === 'windows' && environment.get('TEMP')) || os.tmpdir();
    const site = { platform: thisPlatform, encodeBatchFile: this.#account.encodeBatchFile };
    const { line, folder } = this.impersonate(() => writeScript(script, commandLine, site, parent));
    temporaryFiles.push(folder);
    return line;
  }

  #setUpSlot(slot: Slot, place: number): SlotSetup {
    const launch = this.#launch;
    const { cpuMasks, defaults, reserved: limits } = confinementOf(launch, slot, place, this.spawner.bindings);
    const reserved = { ...this.#nodeVariables, ...limits, ...slotVariables(slot, slot[place]) };
    const environment = new Environment(null);
    for (const variables of [this.#account.variables, slotDefaults(slot), defaults]) environment.setAll(variables);
    environment.applyAll(launch.environment);
    environment.setAll(reserved);
    addTaskCommands(environment);
    const paths =
      pathsMayVary(launch) || pathsHavePlaceholder(launch)
        ? null
        : locatePaths(launch, null, environment, this.#account.home);
    const setup = { environment, reserved, paths, cpuMasks };
    this.#slotSetups.set(slot, setup);
    return setup;
  }
}
