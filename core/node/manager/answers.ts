/** Answers the head's questions: reading logs and output, changing settings, copying files, ending workers and upgrading. */
import { randomUUID } from 'node:crypto';
import { chmod, mkdir, rm, stat, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AnswerTo, Question } from '../../contract/node-questions.ts';
import type { DataFolder } from '../../host/folder/data-folder.ts';
import { withReserve } from '../../host/folder/full-disk.ts';
import { readMembership, writeMembership } from '../../host/folder/membership.ts';
import { renamePatiently } from '../../host/folder/rename.ts';
import { readLogFiles } from '../../host/logs/log-files.ts';
import { changeLogSettings } from '../../host/logs/log-settings.ts';
import type { ServiceContext } from '../../host/services/run-service.ts';
import { answerUpgrade } from '../upgrade/answer.ts';
import type { Runners } from './runners.ts';

type FileChunk = Extract<Question, { type: 'writeFile' }>;

/** The suffix is random because several nodes may write to one shared folder. */
const tempSuffix = randomUUID().slice(0, 8);

async function destinationOf(chunk: FileChunk): Promise<string> {
  const given = path.resolve(os.homedir(), chunk.path.replace(/^~($|[/\\])/, ''));
  const isFolder = /[/\\]$/.test(chunk.path) || (await stat(given).catch(() => null))?.isDirectory();
  return isFolder ? path.join(given, chunk.name) : given;
}

/** Writes to a temporary file, so that the destination is replaced only when the last chunk has arrived. */
async function writeChunk(chunk: FileChunk): Promise<null> {
  const destination = await destinationOf(chunk);
  const tempFile = `${destination}.${tempSuffix}.part`;
  if (chunk.offset === 0) {
    await mkdir(path.dirname(destination), { recursive: true });
    await rm(tempFile, { force: true });
  }
  const { size } = (await stat(tempFile).catch(() => null)) ?? { size: 0 };
  if (size !== chunk.offset) throw new Error(`something else is writing ${tempFile}`);
  try {
    const flag = chunk.offset === 0 ? 'wx' : 'a';
    await writeFile(tempFile, chunk.base64, { encoding: 'base64', flag, mode: 0o600, flush: chunk.last });
    if (!chunk.last) return null;
    await chmod(tempFile, chunk.mode);
    await renamePatiently(tempFile, destination);
    return null;
  } catch (error) {
    // The part may be what has filled the disk.
    await rm(tempFile, { force: true });
    throw error;
  }
}

/** This is synchronous, so that the term is on disk before the node obeys the orders that follow it. */
function rememberHeads(
  folder: DataFolder,
  { headAddresses, term }: Extract<Question, { type: 'rememberHeads' }>,
): null {
  const member = readMembership(folder);
  if (member && !isDeepStrictEqual([member.headAddresses, member.term], [headAddresses, term]))
    withReserve(folder, 'manager', () => writeMembership(folder, { ...member, headAddresses, term }));
  return null;
}

export async function answer(
  { folder, log }: ServiceContext,
  runners: Runners,
  question: Question,
): Promise<AnswerTo<Question>> {
  switch (question.type) {
    case 'readLog':
      return readLogFiles(folder, question.logs, question.window);
    case 'logSettings':
      return changeLogSettings(folder, log, question.changes);
    case 'rememberHeads':
      return rememberHeads(folder, question);
    case 'writeFile':
      return writeChunk(question);
    case 'readOutputFile':
      return runners.readOutputFile(question);
    case 'dismissWorkers':
      return runners.dismissWorkers(question);
    case 'upgrade':
      return answerUpgrade(folder, question);
  }
}
