import type { LogArchive, LogName, LogWindow } from '../../../contract/api/logs.ts';
import { version } from '../../../host/installation.ts';
import { withoutCommands } from '../../../model/command-parameters.ts';
import { eventChannels, type LogEntry } from '../../../model/log-entry.ts';
import { messageOf } from '../../../model/refusal.ts';
import type { Services } from '../../kernel/index.ts';
import { mapInSteps } from '../../kernel/steps.ts';
import type { ClusterNode } from '../../nodes/registry/cluster-node.ts';
import { nodeRow } from '../../nodes/registry/node-rows.ts';
import { redacted, secretsAmong } from './redaction.ts';
import { newZip } from './zip.ts';

export type ReadLog = (log: LogName, window: LogWindow) => Promise<LogEntry[]>;

const entriesPerLog = 10_000;
/** The limit for one kind of log, divided among the nodes. */
const entriesOfAllNodes = 200_000;
const logsAtOnce = 32;

function logsToCollect(nodes: ClusterNode[]): { file: string; log: LogName; limit: number }[] {
  const share = Math.min(entriesPerLog, Math.ceil(entriesOfAllNodes / nodes.length));
  return [
    { file: 'operations.log', log: { kind: 'operations' }, limit: entriesPerLog },
    ...eventChannels.map((channel) => ({
      file: `events/${channel.replace('/', '-')}.log`,
      log: { kind: 'events', channel } as const,
      limit: entriesPerLog,
    })),
    ...nodes.flatMap(({ name, isHead }) =>
      (['service', 'setup', 'provisioning'] as const).map((kind) => ({
        file: `nodes/${name}/${kind}.log`,
        log: { kind, node: name },
        limit: isHead ? entriesPerLog : share,
      })),
    ),
  ];
}

/** One zip file of the logs. It is made from their entries, so no database and no other file can get into it. */
export async function collectLogs(
  { settings }: Services,
  read: ReadLog,
  nodes: ClusterNode[],
  knownSecrets: string[],
): Promise<LogArchive> {
  const variables = [settings.environment, ...nodes.map((node) => node.variables)];
  const secrets = [...new Set([...knownSecrets, ...variables.flatMap(secretsAmong)])]
    .filter((secret) => secret.length >= 4)
    .sort((a, b) => b.length - a.length);
  const line = ({ time, level, source, message }: LogEntry): string =>
    `${new Date(time).toISOString()} ${level} [${source}] ${redacted(message, secrets).replaceAll('\n', '\n\t')}\n`;

  const zip = await newZip();
  const gaps: string[] = [];
  const queue = logsToCollect(nodes).values();
  async function work(): Promise<void> {
    for (const { file, log, limit } of queue) {
      try {
        const entries = await read(log, { level: 'Trace', search: '', limit });
        await zip.add(file, (await mapInSteps(entries, line)).join(''));
      } catch (error) {
        gaps.push(`${file} is missing. ${messageOf(error)}`);
      }
    }
  }
  await Promise.all(Array.from({ length: logsAtOnce }, work));

  const time = new Date().toISOString();
  const parameters = withoutCommands(settings.parameters, '[removed]');
  const facts = { version, time, gaps: gaps.sort(), parameters, nodes: nodes.map(nodeRow) };
  const clean = (_: string, value: unknown): unknown => (typeof value === 'string' ? redacted(value, secrets) : value);
  await zip.add('cluster.json', JSON.stringify(facts, clean, 2));
  const fileName = `drover-logs-${time.slice(0, 19).replaceAll(/[-:]/g, '')}.zip`;
  return { fileName, base64: zip.end().toString('base64'), gaps };
}
