import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { TestCluster } from '../support/cluster.ts';

/** One line of the benchmark's result. */
export interface Finding {
  what: string;
  figure: string;
  target?: { text: string; met: boolean };
}

export type Suite = () => Promise<Finding[]>;

export const rounds: number = Number(process.env['BENCH_ROUNDS'] ?? 3);

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes the contenders in turn, round after round, so that a change in the machine's speed touches all alike. */
export async function interleaved<Name extends string>(
  contenders: Record<Name, () => Promise<number>>,
  count: number = rounds,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(contenders).map(([name, measure]) => ({
    name,
    measure,
    values: [] as number[],
  }));
  for (let round = 0; round < count; round++) for (const { measure, values } of entries) values.push(await measure());
  return Object.fromEntries(entries.map(({ name, values }) => [name, median(values)])) as Record<Name, number>;
}

/** Peers get as small an environment as Drover's tasks do, since every start pays for its size. */
export async function bash(script: string, environment: NodeJS.ProcessEnv = {}): Promise<void> {
  const env = {
    PATH: '/usr/local/bin:/usr/bin:/bin',
    HOME: process.env['HOME'],
    LANG: process.env['LANG'],
    ...environment,
  };
  const [code] = (await once(
    spawn('bash', ['-ec', script], { env, stdio: ['ignore', 'ignore', 'inherit'] }),
    'exit',
  )) as [number];
  if (code !== 0) throw new Error(`Exit code ${code} from: ${script}`);
}

export async function withCluster<Result>(
  cores: number,
  work: (cluster: TestCluster) => Promise<Result>,
): Promise<Result> {
  const cluster = new TestCluster();
  try {
    return await work(await cluster.start({ name: 'HEAD', cores }));
  } finally {
    await cluster.remove();
  }
}

export function rate(count: number, ms: number): string {
  return `${Math.round((count * 1000) / ms).toLocaleString('en-US')} a second`;
}

export function timesAsFast(what: string, ratio: number, atLeast?: number): Finding {
  const figure = `${ratio.toFixed(2)} times`;
  return atLeast === undefined
    ? { what, figure }
    : { what, figure, target: { text: `at least ${atLeast}`, met: ratio >= atLeast } };
}

export function atMost(what: string, value: number, unit: string, limit: number): Finding {
  return {
    what,
    figure: `${Number(value.toPrecision(3))} ${unit}`,
    target: { text: `under ${limit} ${unit}`, met: value < limit },
  };
}

export function notRun(what: string, program: string): Finding {
  return { what, figure: `not run: ${program} is not installed` };
}
