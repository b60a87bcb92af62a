import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { socketVariable, type LaunchAnswer, type LaunchRequest } from './launcher-protocol.ts';

/** Has the task's runner start a command on another of its nodes, and waits for its end. It is stopped if this process ends. */
export async function runOn(request: LaunchRequest): Promise<LaunchAnswer> {
  const socket = connect(process.env[socketVariable] ?? '');
  socket.write(`${JSON.stringify(request)}\n`);
  return JSON.parse(await text(socket)) as LaunchAnswer;
}
