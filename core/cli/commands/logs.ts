import type { Api } from '../../contract/api.ts';
import type { LogName } from '../../contract/api/logs.ts';
import { parseValue } from '../../formats/values.ts';
import { eventChannels, logLevels, type EventChannel } from '../../model/log-entry.ts';
import { command, type Call, type Family } from '../command.ts';
import type { Context } from '../context.ts';
import { logLine, newestEntries } from '../log-lines.ts';
import { from, mistake } from '../mistakes.ts';
import { count, flag, names, oneOf, text } from '../options.ts';
import { printLines } from '../print.ts';
import { patientApi } from '../retries.ts';

const logOptions = {
  follow: {
    ...flag('Go on printing entries as they come. With /json, each is an object on its own line.'),
    aliases: ['f'],
  },
  level: oneOf(logLevels, 'Only this level and the graver ones.'),
  search: text('TEXT', 'Only entries that hold this text.'),
  lines: { ...count('N', 'How many of the newest entries to print. Unset, 1000.'), aliases: ['n'] },
};

async function printLog(
  log: LogName,
  { options, json, show }: Call<typeof logOptions>,
  context: Context,
): Promise<void> {
  const { follow, level, search, lines = 1000 } = options;
  const api = follow ? patientApi(context) : context.api;
  let entries = await newestEntries((window) => api('logs.read', { log, level, search, ...window }), lines);
  if (!follow) return show(entries, () => entries.map(logLine));
  for (let after = 0; ; entries = await api('logs.read', { log, level, search, after })) {
    await printLines(context, entries.map(json ? (entry) => JSON.stringify(entry) : logLine));
    after = entries.at(-1)?.id ?? after;
    if (entries.length === 0) await context.pause(250);
  }
}

async function onlyNode(api: Api): Promise<string> {
  const { rows, total } = await api('nodes.list', { limit: 1 });
  if (total === 1 && rows[0]) return rows[0].name;
  throw mistake('Name the node, as in "drover logs provisioning NODE01". "drover node list" shows them.');
}

function channelFrom(typed: string): EventChannel {
  const full = /^(operational|debug)$/i.test(typed) ? `Scheduler/${typed}` : typed;
  return from('/channel', () => parseValue({ type: 'choice', values: eventChannels }, full) as EventChannel);
}

const operations = command({
  summary: 'Print what was done to the cluster, and by whom.',
  options: { node: names('NODE', 'Only operations on these nodes.'), ...logOptions },
  examples: ['drover logs operations --level Warning'],
  run: (call, context) => printLog({ kind: 'operations', nodes: call.options.node }, call, context),
});

const provisioning = command({
  summary: 'Print how a node was discovered and set up.',
  operands: ['[NODE]'],
  options: { node: text('NODE', 'The node, if the cluster has more than one.'), ...logOptions },
  examples: ['drover logs provisioning NODE01'],
  async run(call, context) {
    const node = call.operands[0] ?? call.options.node ?? (await onlyNode(context.api));
    await printLog({ kind: 'provisioning', node }, call, context);
  },
});

const events = command({
  summary: 'Print an event log.',
  notes: ['The Debug log is written after `cluscfg setparams SchedulerDebugLogEnabled=true`.'],
  options: {
    channel: text('Operational|Debug|Cluster', "Which log. Unset, the scheduler's Operational one."),
    ...logOptions,
  },
  examples: ['drover logs events --channel Debug --follow'],
  run: (call, context) =>
    printLog({ kind: 'events', channel: channelFrom(call.options.channel ?? 'Operational') }, call, context),
});

export const logs: Family = { summary: "Read the cluster's logs.", commands: { operations, provisioning, events } };
