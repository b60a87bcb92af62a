import { parseAddress } from '../../host/client/address.ts';
import { outcomeLines } from '../../host/client/open-console.ts';
import type { FolderSettings } from '../../host/folder/folder-settings.ts';
import { version } from '../../host/installation.ts';
import type { StartOptions } from '../../host/services/start-stop.ts';
import { limits } from '../../model/limits.ts';
import { counted } from '../../model/wording.ts';
import { command, type Call } from '../command.ts';
import type { Context } from '../context.ts';
import { usageError } from '../parsing/errors.ts';
import { count, flag, text, type Given, type Options } from '../parsing/options.ts';
import { statusOf } from './status.ts';

export const nodeOptions = {
  name: text('NAME', "The node's name. Unset, the machine's."),
  cores: count('N', 'The cores to offer, which may be more than the machine has.', [1, limits.coresPerNode]),
  memory: count('MB', 'The memory to offer.'),
};

export function nodeSettings({ memory, ...settings }: Given<typeof nodeOptions>): Partial<FolderSettings> {
  return { ...settings, ...(memory && { memoryMb: memory }) };
}

const networkOptions = {
  listen: text('HOST:PORT|off', 'Take nodes and remote users on this address, over TLS. Port 0 picks a free one.'),
  certificate: text('FILE|own', "The site's certificate chain in PEM, in place of the one that the head makes."),
  key: text('FILE', 'Its private key in PEM. Unset, it is in the same file.'),
};

async function networkChange(
  { listen, certificate, key }: Given<typeof networkOptions>,
  context: Context,
): Promise<StartOptions['network']> {
  if (key !== undefined && certificate === undefined) throw usageError('--key goes with --certificate.');
  const address = listen === 'off' ? null : listen;
  // Checked before anything is started.
  if (typeof address === 'string') parseAddress(address);
  if (certificate === undefined) return { address };
  if (certificate === 'own') return { address, site: null };
  const files = await context.files();
  return { address, site: { certificateFile: files.resolve(certificate), keyFile: files.resolve(key ?? certificate) } };
}

async function showStarted(former: string | undefined, show: Call<Options>['show'], context: Context): Promise<void> {
  const found = await statusOf(context);
  const { joined, listening } = found;
  const opening = former ? [`Drover ${version} has taken over from ${former}.`] : [];
  if (joined?.mismatch) context.writeError(`${joined.mismatch}\n`);
  if (joined)
    return show(found, () => [...opening, `Node ${joined.node} is connected to the cluster ${joined.cluster}.`]);
  const { name, nodes, cores } = await (await context.services()).api('cluster.summary', {});
  return show(found, () => [
    ...opening,
    `The cluster ${name} is running, with ${counted(cores.total, 'core')} on ${counted(nodes.total, 'node')}.`,
    ...(listening ? [`It listens on ${listening.address}. Add a node with "drover node invite".`] : []),
  ]);
}

export const start = command({
  summary: "Start whatever of this machine's services is not running.",
  notes: [
    "A new or empty data folder becomes a new head node. One that holds other files, or is another account's, is refused. The options take effect at once, and are remembered.",
    'It takes over from the services of an older version, and stops no task. It refuses if they are of a newer one.',
  ],
  options: {
    ...nodeOptions,
    ...networkOptions,
    'console-port': count(
      'PORT',
      "The console's port on loopback. A change restarts the head, and stops no task.",
      [1, 65_535],
    ),
  },
  examples: ['drover start', 'drover start --name HEAD --cores 4 --listen 0.0.0.0:9443'],
  async run({ options: { listen, certificate, key, 'console-port': consolePort, ...node }, show }, context) {
    const services = await context.services();
    const former = await services.start({
      ...nodeSettings(node),
      ...(consolePort && { consolePort }),
      network: await networkChange({ listen, certificate, key }, context),
    });
    return showStarted(former, show, context);
  },
});

export const restart = command({
  summary: "Restart this machine's services, at this program's version. No task is stopped.",
  options: {
    downgrade: flag('Even if they are of a newer version. A head refuses data of a newer format all the same.'),
  },
  examples: ['drover restart'],
  run: async ({ options, show }, context) =>
    showStarted(await (await context.services()).restart(options.downgrade ?? false), show, context),
});

export const stop = command({
  summary: "Stop this machine's services, unless tasks are running on it.",
  notes: ['On the head node, tasks of other nodes run on, as in any outage of the head.'],
  options: {
    force: flag(
      'End the running tasks, and kill a service that does not answer. Rerunnable tasks run again after the next start.',
    ),
  },
  examples: ['drover stop'],
  run: async ({ options }, context) => (await context.services()).stop(options.force ?? false),
});

export const openConsole = command({
  summary: 'Open the console, starting the services if need be.',
  notes: [
    'If the data folder holds no head node, it opens the head that `/scheduler` names or that you last logged in to. It makes a new cluster only if you have never logged in to one.',
    'Where no window can open, it says why and prints an address for a browser on this machine.',
  ],
  options: { browser: flag('Print the address, and open no window.') },
  examples: ['drover console'],
  async run({ options, show }, context) {
    const services = await context.services();
    if (options.browser) {
      const address = await services.browserAddress(context.environment);
      return show({ opened: false, address }, () => [address]);
    }
    const outcome = await services.openConsole(context.environment);
    return show(outcome, () => outcomeLines(outcome));
  },
});
