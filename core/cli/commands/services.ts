import { outcomeLines } from '../../host/open-console.ts';
import { limits } from '../../model/limits.ts';
import { counted } from '../../model/wording.ts';
import { command } from '../command.ts';
import type { Context, ServiceStatus } from '../context.ts';
import { viewLines } from '../layout.ts';
import { count, flag, text } from '../options.ts';

async function statusOf(context: Context): Promise<ServiceStatus & { consoleUrl: string | null }> {
  const services = await (await context.services()).status();
  return {
    ...services,
    consoleUrl: services.headPid === null ? null : await context.api('session.consoleAddress', {}),
  };
}

function processText(pid: number | null): string {
  return pid === null ? 'Stopped' : `Running, process ${pid}`;
}

export const start = command({
  summary: "Start whatever of this machine's services is not running.",
  notes: ['An empty data folder becomes a new head node. The options are remembered for the next start.'],
  options: {
    name: text('NAME', "The node's name. Unset, the machine's."),
    cores: count('N', 'The cores to offer, which may be more than the machine has.', [1, limits.coresPerNode]),
    memory: count('MB', 'The memory to offer.'),
  },
  examples: ['drover start', 'drover start --name HEAD --cores 4'],
  async run({ options: { memory, ...settings }, show }, context) {
    await (await context.services()).start({ ...settings, ...(memory && { memoryMb: memory }) });
    const { name, nodes, cores } = await context.api('cluster.summary', {});
    await show(await statusOf(context), () => [
      `The cluster ${name} is running, with ${counted(cores.total, 'core')} on ${counted(nodes.total, 'node')}.`,
    ]);
  },
});

export const stop = command({
  summary: "Stop this machine's services, unless tasks are running.",
  options: { force: flag('End the running tasks. Those that are rerunnable run again after the next start.') },
  examples: ['drover stop'],
  run: async ({ options }, context) => (await context.services()).stop(options.force ?? false),
});

export const status = command({
  summary: 'Show whether the services run, and where their files are.',
  notes: ['The exit code is 1 if the head is not running.'],
  examples: ['drover status --json'],
  async run({ show }, context) {
    const found = await statusOf(context);
    await show(found, () =>
      viewLines([
        ['Head', processText(found.headPid)],
        ['Node Manager', processText(found.nodeManagerPid)],
        ['Console', found.consoleUrl],
        ['Data Folder', found.dataFolder],
        ['Reporting Database', found.reportingDatabase],
        ['Log Folder', found.logFolder],
      ]),
    );
    return found.headPid === null ? 1 : 0;
  },
});

export const openConsole = command({
  summary: 'Open the console, starting the services if need be.',
  notes: ['Where no window can open, it says why and prints an address for a browser on this machine.'],
  options: { browser: flag('Print the address, and open no window.') },
  examples: ['drover console'],
  async run({ options, show }, context) {
    const services = await context.services();
    await services.start({});
    if (options.browser) {
      const address = await context.api('session.consoleAddress', {});
      return show({ opened: false, address }, () => [address]);
    }
    const outcome = await services.openConsole();
    return show(outcome, () => outcomeLines(outcome));
  },
});
