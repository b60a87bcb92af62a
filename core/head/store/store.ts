import type { Database } from 'better-sqlite3';
import type { DataFolder } from '../../host/data-folder.ts';
import { backUpBeforeMigrating } from '../backup/before-migration.ts';
import { openDatabase } from './database.ts';
import { databases } from './migrations/index.ts';
import { Reader } from './reader.ts';

/** The head's four files. SQL queries read the first, which holds no credential and no task's output. */
export class Store {
  readonly cluster: Database;
  readonly metrics: Database;
  readonly output: Database;
  readonly secrets: Database;
  readonly reader: Reader;

  constructor(folder: DataFolder) {
    backUpBeforeMigrating(folder, databases);
    const open = (name: keyof typeof databases): Database => openDatabase(folder.file(name), databases[name]);
    this.cluster = open('cluster.db');
    this.metrics = open('metrics.db');
    // The last samples are not worth a wait for the disk.
    this.metrics.pragma('synchronous = NORMAL');
    this.output = open('output.db');
    this.secrets = open('secrets.db');
    this.reader = new Reader(folder.database);
  }

  async close(): Promise<void> {
    await this.reader.close();
    for (const database of [this.cluster, this.metrics, this.output, this.secrets]) database.close();
  }
}
