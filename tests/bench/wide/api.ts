import { setTimeout as sleep } from 'node:timers/promises';
import { methods, type Api, type InputOf, type MethodName } from '../../../core/contract/api.ts';
import { localDay } from '../../../core/formats/moments.ts';
import { addDays } from '../../../core/model/days.ts';
import { overTls, password } from '../../support/users.ts';
import type { Case, Surface } from './surface.ts';
import { held, type World } from './world.ts';

type Input<Name extends MethodName> = InputOf<Name> | (() => InputOf<Name> | Promise<InputOf<Name>>);
type Row = { [Name in MethodName]: [name: Name, input?: Input<Name>, variant?: string, api?: Api] }[MethodName];

const today = localDay(Date.now());
const year = { range: 'Custom', from: addDays(today, -364), to: today } as const;
const by = (column: string): object => ({ sort: { column, descending: true } });
const having = (column: string, value: string): object => ({ filters: [{ column, operator: 'contains', value }] });
const absent = { search: 'no such words' };

// prettier-ignore
function reads({ jobs: { BIG, SWEEP, TALK, LOUD, RUNNING, WAITING }, nodes, scale }: World): Row[] {
  const [big, sweep, head] = [{ jobId: BIG }, { jobId: SWEEP, expand: true }, { node: 'HEAD' }];
  return [
    ['backup.review'], ['cluster.summary'], ['cluster.faults'], ['cluster.changes', { since: null }], ['cluster.parameters'], ['cluster.environment'],
    ['groups.list'], ['diagnostics.tests'], ['diagnostics.runs'], ['diagnostics.results'], ['network.status'], ['network.certificate'], ['invitations.list'], ['packages.list'],
    ['jobs.get', big, 'BIG'], ['jobs.get', { jobId: RUNNING }, 'RUNNING'], ['jobs.get', { jobId: WAITING }, 'WAITING'],
    ['failures.list', { jobId: SWEEP }, 'SWEEP'], ['tasks.hasInputs', big],
    ['jobs.definition', big, 'BIG'], ['jobs.timeline', { jobId: TALK }], ['jobs.counts'], ['jobs.wait', { jobId: TALK, timeoutMs: 0 }],
    ['jobs.onNode', { node: 'NODE0005', byTask: true }], ['jobs.onNode', { ...head, at: Date.now() - 86_400_000 }, 'at a time'],
    ['jobs.list'], ['jobs.list', by('project'), 'sorted'], ['jobs.list', having('name', 'wing 7'), 'searched'], ['jobs.outlines'],
    ['jobs.list', { group: 'Spare' }, 'by group'], ['jobs.list', { nodes }, 'by nodes'], ['jobs.list', { offset: scale.ended }, 'far page'],
    ['tasks.list', big, 'BIG'], ['tasks.list', { ...big, ...by('commandLine') }, 'BIG sorted'], ['tasks.list', { ...big, expand: true }, 'BIG expanded'],
    ['tasks.list', sweep, 'SWEEP'], ['tasks.list', { ...sweep, ...by('endTime') }, 'SWEEP sorted'],
    ['tasks.list', { ...sweep, offset: scale.sweep - 50 }, 'SWEEP last page'], ['tasks.list', { ...sweep, ...having('nodes', '0007') }, 'SWEEP searched'],
    ['tasks.get', { ...big, task: scale.tasks }, 'BIG'], ['tasks.get', { jobId: SWEEP, task: 1, subtask: scale.sweep }, 'SWEEP'],
    ['tasks.output', { jobId: LOUD, task: 1, offset: -1_000_000 }], ['tasks.outlines', sweep],
    ['jobs.output', big, 'BIG'], ['jobs.output', { jobId: SWEEP }, 'SWEEP'], ['jobs.output', { jobId: LOUD }, 'LOUD'],
    ['tasks.outputs', { jobId: TALK, parts: [{ task: 1, subtask: 1 }] }], ['mpi.traces', big], ['logons.get'], ['directory.get'], ['mail.status'], ['webhook.status'], ['tokens.list'],
    ['logs.activity', { jobId: TALK }], ['logs.job', { jobId: TALK }], ['logs.operations'], ['logs.operations', by('updateTime'), 'sorted'], ['logs.settings', head],
    ['logs.read', { log: { kind: 'operations' } }, 'operations'], ['logs.read', { log: { kind: 'operations', nodes: ['NODE0002'] } }, 'operations of a node'],
    ['logs.read', { log: { kind: 'operations' }, ...absent }, 'operations searched'], ['logs.read', { log: { kind: 'events', channel: 'Cluster' } }, 'events'],
    ['logs.read', { log: { kind: 'job', jobId: TALK } }, 'job'], ['logs.read', { log: { kind: 'node', ...head } }, 'node'],
    ['logs.read', { log: { kind: 'node', ...head }, after: Date.now() * 1000 }, 'node followed'], ['logs.read', { log: { kind: 'service', ...head } }, 'service'],
    ['logs.read', { log: { kind: 'service', ...head }, ...absent }, 'service searched'], ['logs.collect'],
    ['metrics.history', { metrics: ['cpuPercent'], nodes: nodes.slice(0, 100) }], ['nodes.list'], ['nodes.list', by('coresInUse'), 'sorted'],
    ['nodes.counts'], ['nodes.events'], ['nodes.get', { name: 'NODE0005' }], ['nodes.cores'], ['nodeTemplates.list'], ['nodeTemplates.get', { name: 'Default' }],
    ['templates.list'], ['templates.get', { name: 'Default' }], ['pools.list'], ['slurm.partitions'], ['slurm.allocations'],
    ['reports.read', { report: 'chargeback', ...year }], ['reports.jobs', { report: 'usage', ...year }], ['reports.days', year], ['reports.rates'],
    ['reports.previewRates', { changes: { Rack0: 0.07 }, from: addDays(today, -300) }], ['network.addresses'],
    ['sql.run', { sql: 'SELECT * FROM JobHistoryView', limit: 1000 }], ['sql.views'], ['sql.saved'],
    ['preferences.get'], ['users.list'], ['users.get'], ['session.challenge'], ['session.key'], ['session.code'], ['session.consoleAddress'],
  ];
}

/** What the latest calls gave, for the next to use. */
interface Latest {
  jobId: number;
  runId: number;
  id: number;
}

// prettier-ignore
function changes({ cluster, jobs: { BIG, SWEEP, RUNNING, WAITING }, nodes, tasks, userApi }: World, latest: Latest): Row[] {
  const { api } = cluster;
  const job = <More extends object>(more?: More) => () => ({ jobId: latest.jobId, ...more }) as { jobId: number } & More;
  const [spare, all, sweep] = [{ names: nodes.slice(0, 3) }, { nodes }, { jobId: SWEEP }];
  const settled = <Given>(input: Given) => async (): Promise<Given> => {
    while ((await api('nodes.list', { filters: [{ column: 'state', operator: 'in', values: ['Provisioning', 'Draining', 'Starting'] }] })).total > 0) await sleep(10);
    return input;
  };
  const one = { commandLine: 'solve' };
  const name = 'Bench';
  const ofUser = { column: 'owner', operator: '=', value: 'user2' } as const;
  const inputs = { id: crypto.randomUUID(), first: 1 };
  const quarter = { filters: [ofUser, { column: 'state', operator: '=', value: 'Queued' } as const] };
  const stranger: Api = async (...call) => (await overTls(cluster))(...call);
  return [
    ['jobs.create', { settings: { nodeGroups: ['Rack1'] }, tasks: [one], submit: true }, 'one task'], ['jobs.finish', job()],
    ['inputs.write', { ...inputs, lines: Array(5000).fill('x'.repeat(100)) }], ['inputs.read', inputs],
    ['jobs.create', { settings: held, tasks }, 'BIG'], ['jobs.addTasks', job({ tasks: [one] }), 'to BIG'],
    ['tasks.modify', job({ task: 1, settings: { name } }), 'in BIG'], ['tasks.remove', job({ tasks: [1] }), 'from BIG'],
    ['jobs.edit', job({ settings: { name }, tasks: [{ task: 1, settings: { name } }, { settings: one }] }), 'BIG'],
    ['jobs.submit', job({}), 'BIG'], ['jobs.modify', job({ settings: { priority: 1000 } }), 'BIG'], ['jobs.addTasks', job({ tasks: [one] }), 'to queued BIG'],
    ['tasks.cancel', job({ task: 2 }), 'in BIG'], ['tasks.requeue', job({ task: 2 }), 'in BIG'], ['jobs.cancel', job(), 'BIG'],
    ['tasks.modifyAndRequeue', job({ task: 2, settings: one }), 'in BIG'], ['jobs.cancel', job(), 'BIG with one task queued'],
    ['jobs.requeue', job(), 'BIG'], ['jobs.configure', job(), 'BIG'], ['jobs.cancel', job(), 'BIG as a draft'], ['jobs.clone', { jobId: BIG }, 'BIG'], ['tasks.deleteOutput', { jobId: BIG }, 'BIG'],
    ['jobs.cancel', sweep, 'SWEEP'], ['jobs.requeue', sweep, 'SWEEP'], ['tasks.cancel', { ...sweep, task: 1 }, 'SWEEP'],
    ['jobs.modify', { jobId: WAITING, settings: { priority: 1 } }, 'WAITING'], ['tasks.finish', { jobId: RUNNING, task: 1, subtask: 1 }],
    ['jobs.hold', quarter, 'a quarter of the queue'], ['jobs.release', quarter, 'a quarter of the queue'],
    ['jobs.modifyMany', { ...quarter, settings: { project: name } }, 'a quarter of the queue'], ['jobs.cancelMany', quarter, 'a quarter of the queue'],
    ['jobs.requeueMany', { filters: [ofUser, { column: 'project', operator: '=', value: name }] }, 'a quarter of the queue'],
    ['clusrun.start', { ...all, command: { commandLine: 'uptime' } }], ['clusrun.read', job()],
    ['diagnostics.startAll', { tests: [{ test: 'clock' }], ...all }], ['diagnostics.start', { test: 'disk', ...all }], ['diagnostics.cancel', () => ({ runId: latest.runId })],
    ['diagnostics.get', () => ({ runId: latest.runId })], ['diagnostics.clearAlerts', all],
    ['cluster.setParameters', { BackfillLookAhead: 500 }], ['cluster.setEnvironment', { SCRATCH: '/scratch' }], ['cluster.runLab'], ['jobs.cancel', job(), 'the lab'],
    ['cluster.editParameters', { changes: { BackfillLookAhead: 400 } }], ['cluster.editEnvironment', { changes: { SCRATCH: '/tmp' } }], ['reports.editRates', { changes: { Rack0: 0.04 } }],
    ['groups.create', { name, ...all }], ['groups.modify', { name, description: name }], ['groups.changeMembers', { name, remove: nodes }], ['groups.assign', { ...all, join: [name] }], ['groups.delete', { name }],
    ['pools.create', { name, weight: 5 }], ['pools.update', { name, weight: 6 }], ['pools.delete', { name }],
    ['templates.create', { name }], ['templates.update', { name, description: name }],
    ['templates.permit', { name, who: 'User', rights: ['SubmitJob'], granted: false }], ['templates.setPermissions', { name, permissions: [] }], ['templates.delete', { name }],
    ['nodeTemplates.create', { name }], ['nodeTemplates.replace', { name, template: { name } }], ['nodeTemplates.delete', { name }],
    ['nodes.modify', { names: nodes, changes: { description: name } }], ['nodes.comment', { ...spare, comment: name }],
    ['nodes.takeOffline', spare], ['nodes.bringOnline', settled(spare)], ['nodes.maintain', spare], ['rollouts.list'], ['nodes.assignTemplate', settled({ ...spare, template: 'Default' })],
    ['network.listen', {}], ['invitations.create'], ['invitations.revoke', () => ({ id: latest.id })], ['logs.configure', { nodes: ['HEAD'], traceLevel: 3 }],
    ['preferences.set', { appearance: 'dark' }], ['mail.setPassword', { password }], ['reports.setRates', { Rack0: 0.05 }], ['sql.save', { name, sql: 'SELECT 1' }], ['sql.delete', { name }],
    ['users.add', { name, role: 'User', runAs: 'nobody', password }], ['users.checkAccount', { name }], ['users.modify', { name, role: 'JobOperator' }],
    ['tokens.create', { name, user: name }], ['tokens.release', { all: true }], ['tokens.revoke', { name, user: name }],
    ['webhook.set', { url: 'http://127.0.0.1:9/' }], ['webhook.remove'],
    ['session.login', { name, password }, '', stranger], ['session.redeem', async () => ({ code: await api('session.code', {}) })],
    ['users.changePassword', { current: password, password: `${password}!` }, '', userApi], ['users.remove', { name: 'user2' }, 'with a quarter of the queue'],
    ['nodes.delete', { names: nodes.slice(-2), force: true }],
  ];
}

export const api: Surface = {
  names: Object.keys(methods),
  cases(world) {
    const latest = {} as Latest;
    const caseOf = ([name, input = {}, variant = '', call = world.cluster.api]: Row, repeats: boolean): Case => ({
      name,
      label: `${name} ${variant}`.trim(),
      repeats,
      async prepare() {
        const given = (typeof input === 'function' ? await input() : input) as never;
        return async () => {
          const result = await call(name, given);
          if (!repeats) Object.assign(latest, result);
        };
      },
    });
    return [
      ...reads(world).map((row) => caseOf(row, true)),
      ...changes(world, latest).map((row) => caseOf(row, false)),
    ];
  },
  untimed: {
    'backup.release': 'timed as "drover restore --release"',
    'cluster.stop': 'timed as "drover stop"',
    'joining.': 'timed as "drover join"',
    'session.logout': 'timed as "drover logout"',
    'nodes.declareDead': 'timed as "drover node declaredead"',
    'logons.': 'needs a Windows node',
    'directory.set': 'needs a directory',
    'directory.test': 'needs a directory',
    'directory.link': 'needs a directory',
    'directory.remove': 'needs a directory',
    'webhook.test': "the time is the receiver's",
    'mail.test': "the time is the mail server's",
    'nodes.upgrade': 'needs a node of an older release',
    'packages.write': "the time is the file's, not the cluster's",
    'packages.add': "the time is the file's, not the cluster's",
    'packages.delete': 'deletes one file',
    'nodes.restart': 'reboots the machine',
    'rollouts.stop': 'needs a rollout that is held up',
    'nodes.retry': 'needs provisioning that failed',
    'slurm.': "the time is Slurm's",
  },
};
