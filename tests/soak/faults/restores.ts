import { rmSync } from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../../core/model/refusal.ts';
import { query } from '../../support/history.ts';
import { aRelay } from '../../support/relay.ts';
import { crashesOf } from '../checks/logs.ts';
import { keyOf, note } from '../ledger.ts';
import { headName, newHardware, run, type Machine } from '../machine.ts';
import { until } from '../patience.ts';
import type { Site } from '../site.ts';
import { own, type FaultKind } from './kind.ts';

/** Puts the backup in the place of the head, which has been killed. */
type Restoring = (site: Site, file: string) => Promise<void>;

const subtasks = 'subtasks JOIN tasks ON tasks.id = task_id';
const finishedSubtasks = `SELECT job_id AS jobId, tasks.number AS task, iif(type = 'Basic', 0, subtasks.number) AS subtask
  FROM ${subtasks} WHERE subtasks.state = 'Finished' AND type NOT LIKE 'Node%'`;
const jobsStartedSinceRestore = `SELECT DISTINCT job_id AS id FROM ${subtasks}
  WHERE attempt_id > (SELECT max(last) FROM skipped_attempt_ids) AND type != 'NodeRelease'`;

/** Only a job that was acknowledged after the backup began may be missing. */
function strikeLostJobs(site: Site, backedUp: Set<number>): void {
  const present = new Set(query<{ id: number }>(site.head.services, 'SELECT id FROM jobs').map(({ id }) => id));
  const missing = [...site.jobs].filter(([id]) => !present.has(id));
  for (const [id, job] of missing) {
    if (backedUp.has(id)) site.broken.push(`A restore lost job ${id}, which is older than the backup.`);
    site.jobs.delete(id);
    site.lostJobs.set(id, job);
  }
  site.count('jobs newer than a backup, lost by its restore', missing.length);
}

async function expectUserRefused(site: Site, code: Refusal['code'], when: string): Promise<void> {
  const error: unknown = await site.users
    .apiOf('weighted')('users.get', {})
    .catch((refusal: unknown) => refusal);
  if (!(error instanceof Refusal && error.code === code))
    site.broken.push(`A session of a restored backup was not refused as ${code} ${when}.`);
}

/** As the manual has it: waits for the nodes, reviews what is held, and releases it. */
async function reviewAndRelease(site: Site): Promise<void> {
  const { api, head, broken } = site;
  for (const machine of site.machines) await site.untilConnected(machine);
  await until('the tasks that began after the backup were stopped', async () =>
    (await api('backup.review', {}))!.unknownTasks.every(({ outcome }) => outcome !== 'It is being stopped.'),
  );
  const { jobs, unknownTasks } = (await api('backup.review', {}))!;
  site.count('jobs held by a restore', jobs.length);
  site.count('tasks newer than a backup, dropped by its restore', unknownTasks.length);
  await expectUserRefused(site, 'forbidden', 'before the release');
  for (const { id } of query<{ id: number }>(head.services, jobsStartedSinceRestore))
    broken.push(`Job ${id} started a task while a restore held it.`);
  note(site.share, 'released', '');
  await run(head, 'drover restore --release');
  await expectUserRefused(site, 'unauthenticated', 'after the release');
  await site.users.logIn();
}

/** Work goes on during the backup and after it, so that the restore has something to lose. */
async function backUpAndRestore(site: Site, lasting: () => Promise<void>, restore: Restoring): Promise<void> {
  const { head, share } = site;
  const file = path.join(share, 'backup.tar.gz');
  const backedUp = new Set(site.jobs.keys());
  note(share, 'finished', ...query<Parameters<typeof keyOf>[0]>(head.services, finishedSubtasks).map(keyOf));
  note(share, 'backupBegan', '');
  await run(head, `drover backup ${file}`);
  await lasting();
  await site.inTurn(async () => {
    await head.services.kill('head');
    note(share, 'headLost', restore === elsewhere ? 'elsewhere' : 'here');
    await restore(site, file);
    rmSync(file);
    site.count('restores');
    strikeLostJobs(site, backedUp);
    await reviewAndRelease(site);
  });
}

const inPlace: Restoring = async ({ head }, file) => {
  await run(head, `drover restore ${file} --replace && rm -r "$DROVER_HOME"/replaced-*`);
};

/** A new machine takes the head's address. The old one then tries to come back, with its tasks still running. */
const elsewhere: Restoring = async (site, file) => {
  const { head, broken } = site;
  const old: Machine = { ...head };
  try {
    await old.services.kill('manager');
    Object.assign(head, await newHardware(headName));
    head.clock?.step(old.clock!.offsetSeconds);
    await run(head, `drover restore ${file}`);
    const { code, stderr } = await old.services.shell('drover start');
    if (code === 0 || !stderr.includes('replaced')) broken.push(`A replaced head did not stand down. ${stderr}`);
    else site.count('replaced heads that stood down');
    broken.push(...crashesOf('A replaced head', old.services));
    await site.api('cluster.setParameters', { HeadAddresses: '' });
  } finally {
    await old.services.remove();
  }
};

const ofTheHead = {
  holds: own('process', 'disk', 'administrator'),
  suits: ({ name }: Machine): boolean => name === headName,
};

export const restores: Record<string, FaultKind> = {
  'backup restored': {
    ...ofTheHead,
    everyRounds: 3,
    inflict: (site, _head, lasting) => backUpAndRestore(site, lasting, inPlace),
  },
  'head replaced': {
    ...ofTheHead,
    everyRounds: 5,
    async inflict(site, head, lasting) {
      // This address goes with the old machine, so that no node keeps a way around its own link.
      const { address } = await aRelay(head.services);
      await site.api('cluster.setParameters', { HeadAddresses: address });
      await backUpAndRestore(site, lasting, elsewhere);
    },
  },
};
