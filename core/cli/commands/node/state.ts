import type { Api } from '../../../contract/api.ts';
import type { NodeRow } from '../../../contract/api/nodes.ts';
import { nameKey, type NodeState } from '../../../model/node.ts';
import { Refusal } from '../../../model/refusal.ts';
import { jobsText, listed } from '../../../model/wording.ts';
import { command } from '../../command.ts';
import type { Context } from '../../context.ts';
import { allRows, namesIn, stateFilter } from '../../output/lists.ts';
import { printLines } from '../../output/print.ts';
import { usageError } from '../../parsing/errors.ts';
import { flag, text } from '../../parsing/options.ts';
import { retryingApi } from '../../retries.ts';

/** The named nodes or, with `/all`, every node that is in `state`. */
async function namedOrAll(api: Api, typed: string[], all: boolean | undefined, state: NodeState): Promise<string[]> {
  const names = namesIn(typed);
  if (names.length > 0 === Boolean(all)) throw usageError('Either name the nodes or give /all.');
  if (!all) return names;
  const nodes = await allRows((page) => api('nodes.list', { ...page, filters: stateFilter([state]) }));
  if (nodes.length === 0) throw usageError(`No node is ${state}. "drover node list" shows their states.`);
  return nodes.map((node) => node.name);
}

/** The names of those of the named nodes that pass the test. */
async function thoseThat(api: Api, names: string[], test: (node: NodeRow) => boolean): Promise<string[]> {
  const keys = new Set(names.map(nameKey));
  const nodes = await allRows((page) => api('nodes.list', page));
  return nodes.filter((node) => keys.has(nameKey(node.name)) && test(node)).map(({ name }) => name);
}

/** `NODE01 is`, `NODE01 and NODE02 are`. */
function subject(names: string[]): string {
  return `${listed(names)} ${names.length === 1 ? 'is' : 'are'}`;
}

function isDraining({ state }: NodeRow): boolean {
  return state === 'Draining';
}

/** The jobs that hold cores on the nodes, as in `jobs 1 and 2`. Empty if there are none. */
export async function jobsOn(api: Api, names: string[]): Promise<string> {
  const ids = new Set((await api('nodes.cores', { names })).flatMap(({ jobId }) => jobId ?? []));
  return ids.size > 0 ? jobsText([...ids]) : '';
}

async function waitUntilOffline(names: string[], context: Context): Promise<void> {
  const api = retryingApi(context);
  while ((await thoseThat(api, names, isDraining)).length > 0) await context.pause(500);
  const others = await thoseThat(api, names, ({ state }) => state !== 'Offline');
  if (others.length > 0) throw new Refusal('conflict', `${subject(others)} not Offline, since that was called off.`);
}

export const online = command({
  summary:
    'Let nodes take jobs. On a draining node, this takes the drain back. It also returns a node that was set aside.',
  operands: ['[NODE...]'],
  options: { all: flag('Every node that is Offline.') },
  examples: ['drover node online NODE01 NODE02'],
  async run({ operands, options }, context) {
    const { api } = context;
    const names = await namedOrAll(api, operands, options.all, 'Offline');
    await api('nodes.bringOnline', { names });
    const away = await thoseThat(api, names, ({ connected }) => !connected);
    if (away.length > 0)
      context.writeError(`${subject(away)} not connected, and will take no job until "drover start" runs there.\n`);
  },
});

export const offline = command({
  summary: 'Give nodes no more jobs, and let their tasks complete.',
  operands: ['[NODE...]'],
  options: {
    all: flag('Every node that is Online.'),
    force: flag('End their tasks now, and requeue those that are rerunnable.'),
    reason: text('TEXT', 'Why, for everybody to see until they are online again.'),
    wait: flag('Wait until they are Offline, and exit with 1 if that is called off.'),
  },
  examples: ['drover node offline NODE01 /reason:"Replacing a disk"'],
  async run({ operands, options: { all, force, reason, wait }, json }, context) {
    const { api } = context;
    const names = await namedOrAll(api, operands, all, 'Online');
    await api('nodes.takeOffline', { names, force, reason });
    const draining = force || json ? [] : await thoseThat(api, names, isDraining);
    const jobs = draining.length > 0 && (await jobsOn(api, draining));
    if (jobs)
      await printLines(context, [`${subject(draining)} Draining, and will be Offline after the tasks of ${jobs}.`]);
    if (wait) await waitUntilOffline(names, context);
  },
});

export const approve = command({
  summary: 'Check that nodes exist. It changes nothing, as in HPC Pack since 2008.',
  operands: ['[NODE...]'],
  options: { all: flag('Every node.') },
  examples: ['drover node approve NODE01'],
  async run({ operands }, { api }) {
    for (const name of namesIn(operands)) await api('nodes.get', { name });
  },
});
