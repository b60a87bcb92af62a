import { openWebServices, RestClient } from '../support/web-services.ts';
import { interleaved, median, rate, timeMs, withCluster, type Finding } from './measure.ts';
import { cpuMs, pidsOf } from './processes.ts';

const jobs = 5000;
const clients = 32;
const target = 1000;

async function fromXml(rest: RestClient): Promise<void> {
  const id = await rest.call('POST /jobs/jobFile', '<Job Name="Bench"><Tasks><Task CommandLine="true"/></Tasks></Job>');
  await rest.call(`POST /jobs/${id}/submit`);
}

async function fromProperties(rest: RestClient): Promise<void> {
  await rest.submit({ Name: 'Bench' }, { CommandLine: 'true' });
}

/** The node is offline, so that this times taking jobs and not running them. They are counted after a crash. */
function submitAll(submit: (rest: RestClient) => Promise<void>, headCpuMs: number[]): Promise<number> {
  return withCluster(2, async (cluster) => {
    await cluster.api('nodes.takeOffline', { names: ['HEAD'] });
    const rest = new RestClient((await openWebServices(cluster, { user1: 'User' })).send, 'user1');
    await rest.call('GET /cluster/version');
    const head = pidsOf(cluster, 'head');
    const cpuBefore = cpuMs(head);
    let begun = 0;
    const client = async (): Promise<void> => {
      while (begun++ < jobs) await submit(rest);
    };
    const ms = await timeMs(() => Promise.all(Array.from({ length: clients }, client)));
    headCpuMs.push((cpuMs(head) - cpuBefore) / jobs);

    await cluster.kill('head');
    await cluster.start();
    const queued = (await cluster.api('cluster.summary', {})).jobs.Queued;
    if (queued !== jobs) throw new Error(`Only ${queued} of ${jobs} acknowledged jobs outlasted the head.`);
    return ms;
  });
}

export async function restSubmits(): Promise<Finding[]> {
  const cpu = { fromXml: [] as number[], fromProperties: [] as number[] };
  const ms = await interleaved({
    fromXml: () => submitAll(fromXml, cpu.fromXml),
    fromProperties: () => submitAll(fromProperties, cpu.fromProperties),
  });
  const titles = { fromXml: 'job XML, 2 requests', fromProperties: 'properties, 3 requests' };
  return (['fromXml', 'fromProperties'] as const).flatMap((way) => [
    {
      what: `Durable REST submits by ${clients} clients over TLS (${titles[way]})`,
      figure: rate(jobs, ms[way]),
      target: { text: `at least ${target}`, met: (jobs * 1000) / ms[way] >= target },
    },
    { what: "  the head's CPU time for each", figure: `${median(cpu[way]).toFixed(2)} ms` },
  ]);
}
