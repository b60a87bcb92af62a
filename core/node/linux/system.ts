/** The node manager's `System` for Linux. This folder reads /proc and /sys, and the runner uses it too. */
import { readFile } from 'node:fs/promises';
import type { System } from '../system.ts';
import { readCounters } from './counters.ts';
import { killProcessesOf } from './process-tag.ts';
import { containRunner, delegatedCgroup } from './runner-cgroups.ts';
import { findRunner } from './runner-processes.ts';

function textOf(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(() => '');
}

export const system: System = {
  switchesAccounts: process.getuid?.() === 0,
  memoryControl: delegatedCgroup() ? 'cgroup' : 'sampling',
  readCounters,
  async hardware() {
    const [release, cpuInfo, topSpeedKhz] = await Promise.all([
      textOf('/etc/os-release'),
      textOf('/proc/cpuinfo'),
      textOf('/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq'),
    ]);
    return {
      system: /^PRETTY_NAME="?([^"\n]+)/m.exec(release)?.[1],
      cpuSpeedMhz: Math.round(Number(topSpeedKhz) / 1000),
      currentSpeedMhz: Number(/^cpu MHz\s*: (\d+)/m.exec(cpuInfo)?.[1] ?? 0),
      sockets: new Set(cpuInfo.match(/^physical id.*$/gm)).size,
    };
  },
  containRunner,
  findRunner,
  killProcessesOf,
};
