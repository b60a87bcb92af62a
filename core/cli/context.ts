import type { Api } from '../contract/api.ts';
import type { JoinStatus } from '../contract/api/joining.ts';
import type { BootService } from '../host/boot/boot-service.ts';
import type { HeadLogin, LoginFile } from '../host/client/logins.ts';
import type { ConsoleOutcome } from '../host/client/open-console.ts';
import type { Environment } from '../host/folder/data-folder.ts';
import type { FolderSettings } from '../host/folder/folder-settings.ts';
import type { ArchiveResults, ArchiveRequest } from '../host/services/archiver.ts';
import type { StartOptions } from '../host/services/start-stop.ts';

/** A command's only access to the outside, so that any process can run one on a caller's behalf. */
export interface Context {
  api: Api;
  /** The id lets the head ignore a repeated request. `unanswered` is set if an earlier try may have succeeded. */
  request: { id: string; unanswered: boolean };
  environment: Environment;
  /** Set when the command runs inside a task. `api` then reaches that task's head. */
  isInTask?: boolean;
  /** The caller's platform, which decides quoting and line ends. */
  platform: 'linux' | 'windows';
  /** The last `count` words as they were typed, quotes included. Only a launcher on Windows knows that. */
  typedEnd?: (count: number) => string;
  /** The width of the terminal that output goes to, or null if it goes elsewhere. */
  columns(): number | null;
  /** Resolves when the output is written. Rejects with OutputClosed if the reader has closed the pipe. */
  write(output: string | Uint8Array): Promise<void>;
  writeError(text: string): void;
  pause(ms: number): Promise<void>;
  /** Makes the next Ctrl+C call `stop` instead of ending the command. Absent when the head runs the command. */
  onInterrupt?(stop: () => Promise<unknown>): void;
  /** Set only when the head runs the command. Calling it hands the command back to the caller's own process. */
  declineUnlessBrief?(): never;
  files(): Promise<Files>;
  services(): Promise<Services>;
  remote(): Promise<Remote>;
  input(): Promise<Input>;
}

export interface Input {
  /** Whether the user can be prompted. */
  isTerminal: boolean;
  all(): Promise<string>;
  /** All of it, undecoded. It is refused as soon as it is over the limit. */
  bytes(maxBytes: number): Promise<Uint8Array>;
  ask(question: string, hidden?: boolean): Promise<string>;
}

/** Heads on the network. */
export interface Remote {
  logins: Pick<LoginFile, 'named' | 'save'>;
  fingerprintAt(address: string): Promise<string>;
  connect(login: HeadLogin): Promise<Api>;
}

/** Paths start from the caller's folder, and `~` is the caller's home. Failures are Refusals. */
export interface Files {
  resolve(path: string): string;
  read(path: string, maxBytes: number): Promise<Uint8Array>;
  /** Never replaces a file. */
  create(path: string, content: string | Uint8Array): Promise<void>;
  /** Writes the file whether or not it exists. */
  replace(path: string, content: string): Promise<void>;
  /** Also makes its parents. An existing folder is not an error. */
  makeFolder(path: string): Promise<void>;
  /** A key that is the same for every path to one file. Null if the file does not exist. */
  identity(path: string): string | null;
  /** The absolute paths of the files that match, in no order. */
  glob(pattern: string): Promise<string[]>;
}

export interface ServiceStatus {
  headPid: number | null;
  nodeManagerPid: number | null;
  /** The services that are running but do not answer. */
  silentPids: number[];
  /** Null unless the folder is that of a joined node. */
  joined: {
    cluster: string;
    node: string;
    connected: boolean;
    /** Says why the node's release cannot work with the head's, if it cannot. */
    mismatch?: string;
    deleted: boolean;
    refusedAsCopy: boolean;
  } | null;
  /** On loopback. Null unless the head runs. */
  consolePort: number | null;
  dataFolder: string;
  reportingDatabase: string | null;
  logFolder: string;
}

/** The services of this machine's data folder. */
export interface Services {
  hostName: string;
  /** The API of this folder's head, even if `/scheduler` names another. */
  api: Api;
  /** Resolves, as `restart` does, to the other version that the services had until now, if any. */
  start(options: StartOptions): Promise<string | undefined>;
  restart(mayDowngrade: boolean): Promise<string | undefined>;
  join(invitation: string, settings: Partial<FolderSettings>): Promise<JoinStatus>;
  /** Resolves to the address at which the head answered. */
  repoint(addresses: string[], force: boolean): Promise<string>;
  stop(force: boolean): Promise<void>;
  status(): Promise<ServiceStatus>;
  archive<Order extends ArchiveRequest>(order: Order): Promise<ArchiveResults[Order['action']]>;
  boot(): Promise<BootService>;
  /** The console is that of this folder's head or, without one, of a head that the caller is logged in to. */
  openConsole(environment: Environment): Promise<ConsoleOutcome>;
  browserAddress(environment: Environment): Promise<string>;
  /** Resolves to the folder that holds the launchers. */
  installLaunchers(): Promise<string>;
}

export class OutputClosed extends Error {}
