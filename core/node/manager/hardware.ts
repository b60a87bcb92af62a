import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import os from 'node:os';
import { promisify } from 'node:util';
import type { FolderSettings } from '../../host/folder-settings.ts';
import { limits } from '../../model/limits.ts';
import type { Hardware } from '../../model/node.ts';

const megabyte = 1024 * 1024;

function textOf(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(() => '');
}

/** A driver that is slow to answer once must not take the node's GPUs away. */
async function findGpus(known: string[]): Promise<string[]> {
  try {
    const query = ['--query-gpu=name', '--format=csv,noheader'];
    const { stdout } = await promisify(execFile)('nvidia-smi', query, { timeout: 10_000, windowsHide: true });
    return stdout.split(/\r?\n/).filter(Boolean);
  } catch (error) {
    return (error as { killed?: boolean }).killed ? known : [];
  }
}

/** What the node offers: what this process may use of the machine, unless the settings say otherwise. */
export async function discoverHardware(settings: FolderSettings, known?: Hardware): Promise<Hardware> {
  const [release, cpuInfo, topSpeedKhz, gpus] = await Promise.all([
    textOf('/etc/os-release'),
    textOf('/proc/cpuinfo'),
    textOf('/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq'),
    findGpus(known?.gpus ?? []),
  ]);
  const [cpu] = os.cpus();
  const cores = settings.cores ?? Math.min(os.availableParallelism(), limits.coresPerNode);
  const sockets = new Set(cpuInfo.match(/^physical id.*$/gm)).size;
  const presentSpeedMhz = cpu?.speed || Number(/^cpu MHz\s*: (\d+)/m.exec(cpuInfo)?.[1] ?? 0);
  return {
    platform: process.platform === 'win32' ? 'windows' : 'linux',
    system: /^PRETTY_NAME="?([^"\n]+)/m.exec(release)?.[1] ?? `${os.version()} ${os.release()}`,
    processor: cpu?.model.trim() ?? os.machine(),
    // The present speed varies with the load, which is no change of hardware.
    cpuSpeedMhz: Math.round(Number(topSpeedKhz) / 1000) || (known?.cpuSpeedMhz ?? presentSpeedMhz),
    sockets: Math.max(1, Math.min(sockets, cores)),
    cores,
    memoryMb:
      settings.memoryMb ?? Math.floor(Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / megabyte),
    gpus,
  };
}
