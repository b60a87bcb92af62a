import type { Database } from 'better-sqlite3';
import type { DataFolder } from '../../host/data-folder.ts';
import { openDatabase } from './database.ts';
import { clusterMigrations, outputMigrations, secretMigrations } from './migrations/index.ts';
import { Reader } from './reader.ts';

/** The head's three files. Report readers may be given the first, which holds no credential and no task's output. */
export class Store {
  readonly cluster: Database;
  readonly output: Database;
  readonly secrets: Database;
  readonly reader: Reader;

  constructor(folder: DataFolder) {
    this.cluster = openDatabase(folder.database, clusterMigrations);
    this.output = openDatabase(folder.file('output.db'), outputMigrations);
    this.secrets = openDatabase(folder.file('secrets.db'), secretMigrations);
    this.reader = new Reader(folder.database);
  }

  async close(): Promise<void> {
    await this.reader.close();
    for (const database of [this.cluster, this.output, this.secrets]) database.close();
  }
}
