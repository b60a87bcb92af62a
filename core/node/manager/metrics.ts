import { existsSync, readFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import os from 'node:os';
import type { Metrics } from '../../model/node.ts';

const megabyte = 1024 * 1024;
const sectorBytes = 512;

interface Counters {
  time: number;
  busyTicks: number;
  idleTicks: number;
  diskBytes: number;
  networkBytes: number;
}

function rowsOf(file: string): string[][] {
  if (!existsSync(file)) return [];
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.map((line) => line.trim().split(/[\s:]+/));
}

function total(rows: string[][], ...columns: number[]): number {
  return rows.flatMap((row) => columns.map((column) => Number(row[column]) || 0)).reduce((a, b) => a + b, 0);
}

function readCounters(): Counters {
  const cpu = rowsOf('/proc/stat').slice(0, 1);
  // Partitions, volumes, bridges and bonds have no device, and would count the same bytes again.
  const disks = rowsOf('/proc/diskstats').filter((row) => existsSync(`/sys/block/${row[2]}/device`));
  const links = rowsOf('/proc/net/dev').filter(([name]) => name !== 'lo');
  const cards = links.filter(([name]) => existsSync(`/sys/class/net/${name}/device`));
  return {
    time: performance.now(),
    busyTicks: total(cpu, 1, 2, 3, 6, 7, 8),
    idleTicks: total(cpu, 4, 5),
    diskBytes: total(disks, 5, 9) * sectorBytes,
    // A container sees no card.
    networkBytes: total(cards.length > 0 ? cards : links, 1, 9),
  };
}

/** Measures the machine's load from one reading to the next, and the disk that holds a folder. */
export class Meter {
  readonly #folder: string;
  #last = readCounters();
  #disk = { diskFreeMb: 0, diskTotalMb: 0 };
  #measuringDisk = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A reading does not wait for this, so that a disk that hangs cannot stop the heartbeats. */
  async measureDisk(): Promise<void> {
    if (this.#measuringDisk) return;
    this.#measuringDisk = true;
    const space = await statfs(this.#folder).catch(() => null);
    this.#measuringDisk = false;
    if (!space) return;
    const inMb = (blocks: number): number => Math.floor((blocks * space.bsize) / megabyte);
    this.#disk = { diskFreeMb: inMb(space.bavail), diskTotalMb: inMb(space.blocks) };
  }

  read(): Metrics {
    void this.measureDisk();
    const before = this.#last;
    const now = (this.#last = readCounters());
    const rise = (counter: keyof Counters): number => Math.max(0, now[counter] - before[counter]);
    const perSecond = (counter: keyof Counters): number => Math.round((rise(counter) * 1000) / (rise('time') || 1));
    return {
      cpuPercent: Math.round((1000 * rise('busyTicks')) / (rise('busyTicks') + rise('idleTicks') || 1)) / 10,
      memoryUsedMb: Math.max(0, Math.round((os.totalmem() - os.freemem()) / megabyte)),
      ...this.#disk,
      diskBytesPerSecond: perSecond('diskBytes'),
      networkBytesPerSecond: perSecond('networkBytes'),
    };
  }
}
