import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmdirSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import type { ReportOf } from '../../contract/node-reports.ts';
import { readLines } from '../runner-protocol.ts';
import type { LaunchAnswer, LaunchRequest } from './launcher-protocol.ts';

const mostRequestBytes = 1024 * 1024;

export type RanksReport = ReportOf<'startRanks' | 'stopRanks'>;

/** A task can write anything to its socket, and the head would cut off a node that passed on what is not valid. */
function requestFrom(line: Buffer): LaunchRequest | null {
  try {
    const { node, commandLine, folder, environment } = JSON.parse(line.toString()) as LaunchRequest;
    const variables = Object.entries(environment);
    const texts: unknown[] = [node, commandLine, folder, ...variables.flat()];
    if (!texts.every((text) => typeof text === 'string' && !text.includes('\0'))) return null;
    return { node, commandLine, folder, environment: Object.fromEntries(variables) };
  } catch {
    return null;
  }
}

/**
 * Where the launchers of one attempt ask for ranks on its other nodes. Only the task's account
 * can enter the socket's folder, or write to its pipe, and whatever comes in is taken to be that attempt's request.
 */
export class LauncherSocket {
  readonly #folder = process.platform === 'win32' ? null : mkdtempSync(path.join(os.tmpdir(), 'drover-mpi-'));
  readonly file: string = this.#folder ? path.join(this.#folder, 'socket') : `\\\\.\\pipe\\drover-mpi-${randomUUID()}`;
  readonly #attemptId: number;
  readonly #send: (report: RanksReport) => void;
  readonly #server: Server;
  readonly #open = new Map<number, { launcher: Socket; report: RanksReport }>();
  #requests = 0;

  constructor(attemptId: number, send: (report: RanksReport) => void) {
    this.#attemptId = attemptId;
    this.#send = send;
    // If it cannot listen, each launcher says that it cannot connect.
    this.#server = createServer((launcher) => this.#serve(launcher))
      .on('error', () => {})
      .listen(this.file);
  }

  /** For a head that may not have heard. */
  repeat(): void {
    for (const { report } of this.#open.values()) this.#send(report);
  }

  answer(request: number, answer: LaunchAnswer): void {
    const launcher = this.#open.get(request)?.launcher;
    this.#open.delete(request);
    launcher?.end(JSON.stringify(answer));
  }

  /** The head stops whatever ranks are left when it hears of the attempt's end. */
  close(): void {
    for (const { launcher } of this.#open.values()) launcher.destroy();
    this.#open.clear();
    this.#server.close();
    try {
      if (this.#folder) rmdirSync(this.#folder);
    } catch {
      // The task has removed the folder, or put something there that is not ours to remove.
    }
  }

  #serve(launcher: Socket): void {
    const address = { id: this.#attemptId, request: ++this.#requests };
    const tell = (report: RanksReport): void => {
      this.#open.set(address.request, { launcher, report });
      this.#send(report);
    };
    launcher.on('error', () => {});
    launcher.on('data', () => {
      if (launcher.bytesRead > mostRequestBytes) launcher.destroy();
    });
    launcher.on('close', () => {
      if (this.#open.has(address.request)) tell({ type: 'stopRanks', ...address });
    });
    readLines(launcher, (line) => {
      const request = this.#open.has(address.request) ? null : requestFrom(line);
      if (request) tell({ type: 'startRanks', ...address, ...request });
      else launcher.destroy();
    });
  }
}
