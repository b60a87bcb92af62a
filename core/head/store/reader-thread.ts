import { parentPort, workerData } from 'node:worker_threads';
import Database from 'better-sqlite3';
import { messageOf } from '../../model/refusal.ts';
import { withIndex } from '../../model/sweep.ts';
import { addSketchFunctions } from '../reports/sketch.ts';
import type { Query, ReadReply } from './reader.ts';

const database = new Database(workerData as string, { readonly: true });
database.function('with_index', { deterministic: true }, (text: string, index: number) => withIndex(text, index));
addSketchFunctions(database);

const readAll = database.transaction((queries: Query[]) =>
  queries.map(({ sql, parameters }) => database.prepare(sql).all(parameters)),
);

function answer(queries: Query[]): ReadReply {
  try {
    return { results: readAll(queries) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

parentPort?.on('message', (queries: Query[]) => parentPort?.postMessage(answer(queries)));
