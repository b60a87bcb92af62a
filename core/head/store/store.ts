import type { Database } from 'better-sqlite3';
import type { DataFolder } from '../../host/data-folder.ts';
import { openDatabase } from './database.ts';
import { clusterMigrations, metricMigrations, outputMigrations, secretMigrations } from './migrations/index.ts';
import { Reader } from './reader.ts';

/** The head's four files. Report readers may be given the first, which holds no credential and no task's output. */
export class Store {
  readonly cluster: Database;
  readonly metrics: Database;
  readonly output: Database;
  readonly secrets: Database;
  readonly reader: Reader;

  constructor(folder: DataFolder) {
    this.cluster = openDatabase(folder.database, clusterMigrations);
    this.metrics = openDatabase(folder.file('metrics.db'), metricMigrations);
    // The last samples are not worth a wait for the disk.
    this.metrics.pragma('synchronous = NORMAL');
    this.output = openDatabase(folder.file('output.db'), outputMigrations);
    this.secrets = openDatabase(folder.file('secrets.db'), secretMigrations);
    this.reader = new Reader(folder.database);
  }

  async close(): Promise<void> {
    await this.reader.close();
    for (const database of [this.cluster, this.metrics, this.output, this.secrets]) database.close();
  }
}
