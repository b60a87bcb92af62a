/** The file in which the tasks and the soak note what they do. A place is a line's number, and stands for a moment. */
import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** One run of task.sh, in its own words. */
export interface Run {
  id: string;
  /** JOB.TASK.SUBTASK */
  key: string;
  jobId: number;
  node: string;
  cores: number;
  ending: string;
  startedAt: number;
  endedAt: number | null;
  /** An earlier run of the same sub-task still had a process. */
  overlapped: boolean;
  /** It and another run of its job shared a node, though one was a preparation or release task. */
  intruded: boolean;
}

export interface Restore {
  /** What the head had recorded by then is in the backup. */
  backupBeganAt: number;
  headLostAt: number;
  releasedAt: number;
  /** The head's own node went with it. */
  isElsewhere: boolean;
}

/** What the soak notes. `finished` names a sub-task that the head gave as Finished, and `repair` a job. */
type Note = 'finished' | 'repair' | 'backupBegan' | 'headLost' | 'released';

export function note(folder: string, event: Note, ...subjects: (string | number)[]): void {
  appendFileSync(path.join(folder, 'ledger'), subjects.map((subject) => `${event} ${subject}\n`).join(''));
}

export function keyOf({ jobId, task, subtask }: { jobId: number; task: number; subtask: number | null }): string {
  return `${jobId}.${task}.${subtask ?? 0}`;
}

export class Ledger {
  /** Oldest first. */
  readonly runs: Run[];
  readonly restores: Restore[];
  readonly #places = new Map<string, number[]>();
  readonly #runsByKey: Map<string, Run[]>;

  constructor(folder: string) {
    const lines = readFileSync(path.join(folder, 'ledger'), 'utf8').split('\n');
    const entries = lines.map((line, place) => ({ words: line.split(' '), place }));
    for (const { words, place } of entries) {
      const name = words.slice(0, 3).join(' ');
      this.#places.set(name, [...(this.#places.get(name) ?? []), place]);
    }
    const all = (event: string): typeof entries => entries.filter(({ words }) => words[0] === event);
    this.runs = all('start').map(({ words: [, key = '', id = '', node = '', cores, ending = ''], place }) => ({
      id,
      key,
      jobId: Number.parseInt(key),
      node,
      cores: Number(cores),
      ending,
      startedAt: place,
      endedAt: this.#places.get(`end ${key} ${id}`)?.[0] ?? null,
      overlapped: this.#places.has(`overlap ${key} ${id}`),
      intruded: this.#places.has(`intrusion ${key} ${id}`),
    }));
    this.#runsByKey = Map.groupBy(this.runs, ({ key }) => key);
    const [backups, releases] = [all('backupBegan'), all('released')];
    this.restores = all('headLost').map(({ words, place }) => ({
      backupBeganAt: backups.findLast((backup) => backup.place < place)!.place,
      headLostAt: place,
      releasedAt: releases.find((release) => release.place > place)?.place ?? Infinity,
      isElsewhere: words[1] === 'elsewhere',
    }));
  }

  runsOf(key: string): Run[] {
    return this.#runsByKey.get(key) ?? [];
  }

  placesOf(event: Note, subject: string | number): number[] {
    return this.#places.get(`${event} ${subject}`) ?? [];
  }

  /** Whether a restore may have taken from the head what happened at this place. */
  mayBeForgotten(place: number): boolean {
    return this.restores.some(({ backupBeganAt, releasedAt }) => backupBeganAt < place && place < releasedAt);
  }
}
