import { TestCluster } from '../support/cluster.ts';
import { aFakeClock, type FakeClock } from '../support/fake-clock.ts';
import type { Relay } from '../support/relay.ts';
import { aSmallDisk, type SmallDisk } from '../support/small-disk.ts';
import { until } from './patience.ts';

export const headName = 'HEAD';
/** The one node whose runner is killed, so that on the others nothing excuses a lost attempt. */
export const frailName = 'NODE3';
export const machineNames: string[] = [headName, 'NODE1', 'NODE2', frailName];
export const coresEach = 4;

/** A data folder with its services, on a disk and a clock of its own where those can be had. */
export interface Hardware {
  services: TestCluster;
  disk: SmallDisk | null;
  clock: FakeClock | null;
}

export interface Machine extends Hardware {
  name: string;
  link: Relay | null;
  diskWasFull: boolean;
}

/** The head's disk has room for a restore and for packing its program, and a node's for that package. */
export async function newHardware(name: string): Promise<Hardware> {
  const services = new TestCluster();
  const disk = aSmallDisk(services, name === headName ? 512 : 96);
  return { services, disk, clock: await aFakeClock(services) };
}

/** Resolves to what the command printed, and rejects if it fails. */
export async function run({ services }: Hardware, command: string): Promise<string> {
  const { code, stdout, stderr } = await services.shell(command);
  if (code !== 0) throw new Error(`"${command}" failed: ${stderr}`);
  return stdout;
}

/** A start may fail for want of the head, which the node goes on dialing, or of room, which will come. */
export function start({ name, services }: Machine, command: string = 'drover start'): Promise<void> {
  return until(`${name} had room to start`, async () => {
    const { code, stderr } = await services.shell(command);
    if (code === 0 || stderr.includes('cannot connect to the head')) return true;
    if (stderr.includes('is full, so')) return false;
    throw new Error(`${name} did not start: ${stderr}`);
  });
}
