/** The longest that another caller waits during the largest calls. `wide` has many more cases, and takes minutes. */
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { JobDefinition } from '../../core/contract/api/jobs.ts';
import { writeJobXml } from '../../core/formats/job-xml/write.ts';
import type { TestCluster } from '../support/cluster.ts';
import { query } from '../support/history.ts';
import { fillStore } from '../support/large-store.ts';
import { basic, openWebServices } from '../support/web-services.ts';

import { atMost, withCluster, type Finding } from './measure.ts';
import { Variety } from './wide/data.ts';
import { Pulse } from './wide/pulse.ts';
import { held } from './wide/world.ts';

const targetMs = 100;

/** Runs the work, and records how long it held others up. */
type Watch = <Result>(what: string, work: () => Promise<Result>) => Promise<Result>;
type Scenario = (cluster: TestCluster, watch: Watch) => Promise<void>;

function manyTasks(): JobDefinition['tasks'] {
  const variety = new Variety();
  return Array.from({ length: 100_000 }, () => variety.task());
}

async function changeStore(cluster: TestCluster, sql: string): Promise<void> {
  await cluster.kill('head');
  new Database(cluster.folder.database).exec(sql).close();
  await cluster.start();
}

const largeJob: Scenario = async (cluster, watch) => {
  const { api } = cluster;
  // The job is then before the scheduler, which a held one is not, and yet starts nothing.
  await api('nodes.takeOffline', { names: ['HEAD'] });
  const definition = { settings: {}, tasks: manyTasks() };
  const job = await watch('Submitting a job of 100,000 tasks', () =>
    api('jobs.create', { ...definition, submit: true, requestId: 'large' }),
  );
  await watch('Listing its tasks', () => api('tasks.list', { ...job, limit: 100_000 }));
  await watch('Cloning it', () => api('jobs.clone', job));
  await watch('Canceling it', () => api('jobs.cancel', job));
  await watch('Loading it, for its definition', () => api('jobs.definition', job));
  await watch('Requeuing it', () => api('jobs.requeue', job));
  await api('jobs.cancel', job);
  await watch('Taking it back to Configuring', () => api('jobs.configure', job));
  await watch('Submitting it from there', () => api('jobs.submit', job));
  const { jobId } = await api('jobs.create', { settings: held });
  await watch('Adding 100,000 tasks to a job', () => api('jobs.addTasks', { jobId, tasks: definition.tasks }));

  const { send } = await openWebServices(cluster, { web: 'Administrator' });
  const headers = { ...basic('web'), 'content-type': 'application/json' };
  const succeeding = async (...request: Parameters<typeof send>): Promise<void> => {
    const { status, text } = await send(...request);
    if (status !== 200) throw new Error(text);
  };
  const body = JSON.stringify(writeJobXml(definition));
  await watch('A job file of 100,000 tasks through REST', () => succeeding('POST', '/hpc/jobs/jobFile', body, headers));
  const readXml = (target: string): Promise<void> =>
    succeeding('GET', `/WindowsHPC/Job/${jobId}${target}`, undefined, basic('web'));
  await watch('Reading such a job through REST, as job XML', () => readXml('?Render=HpcJobXml'));
  await watch('Reading 10,000 of its tasks in XML', () => readXml('/Tasks?RowsPerRead=10000'));
};

const filteredJob: Scenario = async ({ api, scratch }, watch) => {
  const program = path.join(scratch, 'filter');
  writeFileSync(program, `#!/bin/sh\nsed -i 's/CommandLine="solve /CommandLine="nice solve /' "$1"\nexit 1\n`, {
    mode: 0o755,
  });
  await api('cluster.setParameters', { SubmissionFilterProgram: program });
  const tasks = manyTasks();
  await watch('Submitting a job of 100,000 tasks that a filter rewrites', () =>
    api('jobs.create', { settings: held, tasks, submit: true }),
  );
  const { jobId } = await api('jobs.create', { settings: held, tasks: tasks.slice(0, 1), submit: true });
  await watch('Adding as many to a queued job, through that filter', () => api('jobs.addTasks', { jobId, tasks }));
};

const failedSweep: Scenario = async (cluster, watch) => {
  const { api } = cluster;
  const jobId = await fillStore(cluster, { jobs: 210_000, subtasks: 100_000 });
  await watch('job list /all of 210,000', () => cluster.shell('job list /all >/dev/null'));
  await watch('The same with --json', () => cluster.shell('job list /all --json >/dev/null'));

  const failSome = async (): Promise<void> => {
    await api('jobs.cancel', { jobId });
    const counts = '(queued, finished, failed, canceled) = (0, 65000, 25000, 10000)';
    await changeStore(
      cluster,
      `UPDATE subtasks SET state = iif(number <= 25000, 'Failed', 'Finished'), exit_code = number <= 25000, message = ''
        WHERE task_id = (SELECT id FROM tasks WHERE job_id = ${jobId});
      UPDATE tasks SET ${counts} WHERE job_id = ${jobId}; UPDATE jobs SET ${counts} WHERE id = ${jobId}`,
    );
  };
  await failSome();
  await watch('Requeuing a job with 25,000 failed sub-tasks', () => api('jobs.requeue', { jobId }));
  await failSome();
  await watch('Requeuing them as a group of failures', () =>
    api('tasks.requeue', { jobId, task: 1, subtask: 1, alike: true }),
  );
  await watch('Canceling the job while they wait', () => api('jobs.cancel', { jobId }));
};

const manyJobs: Scenario = async ({ api }, watch) => {
  const job = { settings: held, tasks: [{ commandLine: 'solve' }], submit: true };
  const jobIds: number[] = [];
  while (jobIds.length < 5000)
    for (const { jobId } of await Promise.all(Array.from({ length: 50 }, () => api('jobs.create', job))))
      jobIds.push(jobId);
  await watch('Holding 5,000 jobs', () => api('jobs.hold', { jobIds }));
  await watch('Releasing them', () => api('jobs.release', { jobIds }));
  await watch('Modifying them', () => api('jobs.modifyMany', { jobIds, settings: { priority: 1000 } }));
  await watch('Canceling them', () => api('jobs.cancelMany', { jobIds }));
  await watch('Requeuing them', () => api('jobs.requeueMany', { jobIds }));
};

const retention: Scenario = async (cluster, watch) => {
  const loud = Array.from({ length: 8 }, () => cluster.submit([{ commandLine: 'head -c 50000000 /dev/zero' }]));
  for (const jobId of await Promise.all(loud)) await cluster.ended(jobId);
  await cluster.api('jobs.cancel', await cluster.api('jobs.create', { tasks: manyTasks() }));
  await cluster.kill('head');
  new Database(cluster.folder.database).exec('UPDATE jobs SET end_time = 1').close();
  const left = ['jobs', 'unlisted_jobs', 'deleted_tasks'].map((table) => `SELECT 1 FROM ${table}`).join(' UNION ALL ');
  // The head deletes what has expired as soon as it starts, and is watched from its first answer.
  await cluster.start();
  await watch('Deleting expired jobs with 400 MB of output and 100,000 tasks', async () => {
    while (query(cluster, `${left} LIMIT 1`).length > 0) await sleep(20);
  });
};

export async function longestWaits(): Promise<Finding[]> {
  const findings: Finding[] = [];
  const chosen = Object.entries({ largeJob, filteredJob, failedSweep, manyJobs, retention }).filter(
    ([name]) => process.env['BENCH_ONLY']?.includes(name) ?? true,
  );
  for (const [, scenario] of chosen)
    await withCluster(2, async (cluster) => {
      const pulse = new Pulse(cluster.folder);
      const watch: Watch = async (what, work) => {
        await pulse.longestWaitMs();
        const result = await work();
        findings.push(atMost(what, await pulse.longestWaitMs(), 'ms', targetMs));
        return result;
      };
      await scenario(cluster, watch).finally(() => pulse.stop());
    });
  return findings;
}
