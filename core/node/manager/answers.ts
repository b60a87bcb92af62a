/** Answers the head's questions: reading logs and output, changing settings, copying files, ending workers and upgrading. */
import { isDeepStrictEqual } from 'node:util';
import type { AnswerTo, Question } from '../../contract/node-questions.ts';
import type { DataFolder } from '../../host/folder/data-folder.ts';
import { withReserve } from '../../host/folder/full-disk.ts';
import { readMembership, writeMembership } from '../../host/folder/membership.ts';
import { readLogFiles } from '../../host/logs/log-files.ts';
import { changeLogSettings } from '../../host/logs/log-settings.ts';
import type { ServiceContext } from '../../host/services/run-service.ts';
import { answerUpgrade } from '../upgrade/answer.ts';
import { writeChunk } from './copied-files.ts';
import type { Runners } from './runners.ts';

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
