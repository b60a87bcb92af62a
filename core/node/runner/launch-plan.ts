import os from 'node:os';
import path from 'node:path';
import type { AttemptOrder, Launch, Seat } from '../../contract/node-protocol.ts';
import { installed } from '../../host/installation.ts';
import type { Variables } from '../../model/property.ts';
import { withIndex } from '../../model/sweep.ts';
import { foldVariables } from '../../model/variables.ts';
import { hydraHosts, launcherVariables } from '../mpi/hydra.ts';
import { tracedLine, traceFolder } from '../mpi/tracing.ts';
import { hostList, writeHostFile } from './host-file.ts';
import type { Account, Command, Starter } from './platform.ts';
import type { StreamPaths } from './task-files.ts';

export interface Invocation extends Command {
  /** Null if no stream has a file. */
  paths: StreamPaths | null;
  hostFiles: string[];
  /** Null unless it is traced. */
  traces: string | null;
}

const onWindows = process.platform === 'win32';
const variableReference = onWindows ? /%([^%/\\]+)%/y : /%([^%/\\]+)%|\$\{(\w+)\}|\$(\w+)/y;

const merge: (...sets: Variables[]) => Variables = onWindows
  ? foldVariables
  : (...sets) => Object.assign({}, ...sets) as Variables;

function spelledAsIn(variables: Variables, name: string | undefined): string | undefined {
  return onWindows ? Object.keys(variables).find((own) => own.toUpperCase() === name?.toUpperCase()) : name;
}

function resolve(from: string, file: string): string {
  return onWindows && /^nul:?$/i.test(file) ? os.devNull : path.resolve(from, file);
}

/** What names no defined variable stays as it is, since % and $ are also found in file names. */
function expandPath(text: string, variables: Variables, home: string): string {
  const fromHome = /^~($|[/\\])/.test(text);
  let expanded = fromHome ? home : '';
  for (let at = fromHome ? 1 : 0; at < text.length;) {
    variableReference.lastIndex = at;
    const match = text[at] === '%' || text[at] === '$' ? variableReference.exec(text) : null;
    const name = match ? spelledAsIn(variables, match[1] ?? match[2] ?? match[3]) : undefined;
    const defined = name !== undefined && Object.hasOwn(variables, name);
    expanded += defined ? variables[name] : text[at];
    at = defined ? variableReference.lastIndex : at + 1;
  }
  return expanded;
}

/** Returns the number of cores. */
function describeSeat(seat: Seat, here: Seat[number] | undefined, environment: Variables): number {
  const cores = seat.reduce((sum, place) => sum + place.cores.length, 0);
  const nodes = `${seat.length} ${seat.map((place) => `${place.node} ${place.cores.length}`).join(' ')}`;
  environment['CCP_NODES'] = environment['CCP_NODES_CORES'] = nodes;
  environment['CCP_NUMCPUS'] = String(cores);
  environment['CCP_COREIDS'] = here?.cores.join(' ') ?? '';
  if (here?.gpus.length) {
    environment['CUDA_VISIBLE_DEVICES'] = here.gpus.join(',');
    // Left to itself, CUDA numbers the fastest device first, which is not the node's order.
    environment['CUDA_DEVICE_ORDER'] = 'PCI_BUS_ID';
  }
  return cores;
}

/** Returns the files that it has written. What the task itself sets for Hydra stands. */
function describeToMpi(seat: Seat, environment: Variables): string[] {
  if (onWindows) {
    // MS-MPI reads CCP_NODES.
    const name = spelledAsIn(environment, 'PATH') ?? 'PATH';
    if (seat.length > 1) environment[name] = `${installed('dist', 'node', 'mpi')};${environment[name] ?? ''}`;
    return [];
  }
  const hosts = writeHostFile(hostList(seat, environment['CCP_MPI_HOSTFILE_FORMAT']));
  const slots = writeHostFile(hydraHosts(seat));
  environment['CCP_MPI_HOSTFILE'] = hosts;
  environment['HYDRA_HOST_FILE'] ??= slots;
  if (seat.length > 1) for (const [name, value] of Object.entries(launcherVariables)) environment[name] ??= value;
  return [hosts, slots];
}

/** What the attempts of one launch share, worked out once. */
export class LaunchPlan {
  readonly starter: Starter;
  readonly act: NonNullable<Account['act']>;
  readonly #launch: Launch;
  readonly #home: string;
  readonly #nodeVariables: Variables;
  readonly #shared: Variables;
  readonly #sharedNames: string[];

  constructor(launch: Launch, account: Account, nodeVariables: Variables, starter: Starter) {
    this.starter = starter;
    this.act = account.act ?? ((action) => action());
    this.#launch = launch;
    this.#home = account.home;
    this.#nodeVariables = nodeVariables;
    this.#shared = merge(account.variables, launch.environment);
    this.#sharedNames = Object.keys(launch.environment);
  }

  invocation({ index, environment: own, place }: AttemptOrder, seat: Seat): Invocation {
    const launch = this.#launch;
    const environment = merge(this.#shared, own, this.#nodeVariables);
    const ownNames = Object.keys(own).filter((name) => !Object.hasOwn(launch.environment, name));
    environment['CCP_ENVLIST'] = this.#sharedNames.concat(ownNames).join(',');
    const cores = describeSeat(seat, seat[place ?? 0], environment);

    const indexed = (text: string): string => (index === null ? text : withIndex(text, index));
    const locate = (from: string, text: string, variable: string): string =>
      (environment[variable] = resolve(from, expandPath(indexed(text), environment, this.#home)));
    const folder = locate(this.#home, launch.workDirectory, 'CCP_WORKDIR');
    const paths = {
      stdin: launch.stdin && locate(folder, launch.stdin, 'CCP_STDIN'),
      stdout: launch.stdout && locate(folder, launch.stdout, 'CCP_STDOUT'),
      stderr: launch.stderr && locate(folder, launch.stderr, 'CCP_STDERR'),
    };

    const hostFiles = cores > 1 || seat.length > 1 ? describeToMpi(seat, environment) : [];
    const traces = launch.traced ? (environment['CCP_MPI_TRACE_DIR'] = traceFolder(folder, environment)) : null;
    const line = traces ? tracedLine(indexed(launch.commandLine)) : indexed(launch.commandLine);
    const hasFiles = paths.stdin || paths.stdout || paths.stderr;
    return { line, folder, environment, paths: hasFiles ? paths : null, hostFiles, traces };
  }
}
