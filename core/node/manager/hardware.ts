import { execFile } from 'node:child_process';
import os from 'node:os';
import { promisify } from 'node:util';
import type { FolderSettings } from '../../host/folder/folder-settings.ts';
import { thisPlatform } from '../../host/installation.ts';
import { limits } from '../../model/limits.ts';
import type { Hardware } from '../../model/node.ts';
import { system } from './this-system.ts';

const megabyte = 1024 * 1024;

/** Keeps the known GPUs if nvidia-smi times out, so that one slow answer does not remove them from the node. */
async function findGpus(known: string[]): Promise<string[]> {
  try {
    const query = ['--query-gpu=name', '--format=csv,noheader'];
    const { stdout } = await promisify(execFile)('nvidia-smi', query, { timeout: 10_000, windowsHide: true });
    return stdout.split(/\r?\n/).filter(Boolean);
  } catch (error) {
    return (error as { killed?: boolean }).killed ? known : [];
  }
}

/**
 * The hardware that the node offers: as much of the machine as this process may use, unless the settings override it.
 */
export async function discoverHardware(settings: FolderSettings, known?: Hardware): Promise<Hardware> {
  // In an allocation, the machine's GPUs may belong to other Slurm jobs.
  const [facts, gpus] = await Promise.all([
    system.hardware(),
    settings.inAllocation ? [] : findGpus(known?.gpus ?? []),
  ]);
  const [cpu] = os.cpus();
  const cores = settings.cores ?? Math.min(facts.cores ?? os.availableParallelism(), limits.coresPerNode);
  const currentSpeedMhz = cpu?.speed || (facts.currentSpeedMhz ?? 0);
  return {
    platform: thisPlatform,
    system: facts.system ?? `${os.version()} ${os.release()}`,
    processor: cpu?.model.trim() ?? os.machine(),
    // The current speed varies with the load, and must not be reported as a change of hardware.
    cpuSpeedMhz: facts.cpuSpeedMhz || (known?.cpuSpeedMhz ?? currentSpeedMhz),
    sockets: Math.max(1, Math.min(facts.sockets ?? 1, cores)),
    cores,
    memoryMb:
      settings.memoryMb ?? Math.floor(Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / megabyte),
    memoryControl: system.memoryControl,
    gpus,
    ...(facts.codePage && { codePage: facts.codePage }),
  };
}
