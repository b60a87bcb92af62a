import os from 'node:os';
import type { Probes } from '../../contract/probes.ts';
import { installFolder, version } from '../../host/installation.ts';
import { mpiexecVersion } from './mpi.ts';

function interfaces(): [string, string][] {
  return Object.entries(os.networkInterfaces()).map(([name, addresses = []]) => [
    `Interface ${name}`,
    addresses.map(({ cidr, address }) => cidr ?? address).join(', '),
  ]);
}

export const systemProbes: Pick<Probes, 'version' | 'clock' | 'configuration'> = {
  version: () => ({ drover: version, node: process.version }),
  clock: () => ({ time: Date.now(), ageMs: performance.now() }),
  configuration: async () => [
    ['Host Name', os.hostname()],
    ['Kernel', `${os.type()} ${os.release()} ${os.machine()}`],
    ['Up For', `${(os.uptime() / 3600).toFixed(1)} hours`],
    ['Time Zone', Intl.DateTimeFormat().resolvedOptions().timeZone],
    ['Account', process.env['USER'] ?? process.env['USERNAME'] ?? ''],
    ['Install Folder', installFolder],
    ['Data Folder', process.env['CCP_DATA'] ?? ''],
    ['Path', process.env['PATH']?.slice(0, 4096) ?? ''],
    ['MPI', (await mpiexecVersion()) ?? 'None'],
    ...interfaces(),
  ],
};
