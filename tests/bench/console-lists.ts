import type { Filter, ListQuery } from '../../core/contract/list-query.ts';
import type { TestCluster } from '../support/cluster.ts';
import { atMost, median, rounds, timeMs, type Finding } from './measure.ts';
import { cpuMs, pidsOf } from './processes.ts';

type Question = Partial<ListQuery>;

interface List {
  name: string;
  ask: (question: Question) => Promise<unknown>;
  /** The columns that the console shows at first, each with what a user might filter it by. */
  usual: Record<string, [operator: string, value: string | number | string[]][]>;
  others: List['usual'];
}

const hourAgo = Date.now() - 3_600_000;

function listsOf({ api }: TestCluster, jobId: number): List[] {
  const batch: Filter = { column: 'type', operator: '=', value: 'Batch' };
  const sort = { column: 'id', descending: true };
  return [
    {
      name: 'Jobs',
      ask: ({ filters = [], ...rest }) => api('jobs.list', { sort, ...rest, filters: [batch, ...filters] }),
      usual: {
        id: [['=', 500_000]],
        name: [
          ['contains', '4711'],
          ['contains', 'case'],
        ],
        state: [
          ['in', ['Finished']],
          ['in', ['Failed']],
          ['in', ['Queued', 'Running']],
        ],
        progress: [['<', 50]],
        minUnits: [['>=', 4]],
        priority: [['=', 2000]],
        owner: [
          ['=', 'user7'],
          ['contains', 'er1'],
        ],
        submitTime: [['>', hourAgo]],
      },
      others: { project: [['contains', 't7']], taskCount: [['>', 1]], startTime: [], endTime: [['>', hourAgo]] },
    },
    {
      name: 'Sub-tasks',
      ask: (question) => api('tasks.list', { jobId, expand: true, ...question }),
      usual: {
        task: [['=', 1]],
        name: [['contains', 'solve']],
        state: [
          ['=', 'Finished'],
          ['=', 'Failed'],
          ['=', 'Canceled'],
          ['=', 'Queued'],
          ['=', 'Running'],
        ],
        commandLine: [['contains', 'case47110']],
        minUnits: [],
        nodes: [['contains', '0042']],
        exitCode: [['=', 1]],
        startTime: [['>', hourAgo]],
      },
      others: { subtask: [['=', 500_000]], endTime: [], userMs: [['>', 6000]], errorMessage: [['contains', 'memory']] },
    },
    {
      name: 'Nodes',
      ask: (question) => api('nodes.list', question),
      usual: {
        name: [['contains', '004']],
        state: [['=', 'Online']],
        health: [],
        cores: [],
        cpuPercent: [['>', 10]],
        groups: [],
      },
      others: { template: [['=', 'Default']], diskFreeMb: [] },
    },
  ];
}

function questionsOn(columns: List['usual']): [string, Question][] {
  return Object.entries(columns).flatMap(([column, filters]): [string, Question][] => [
    [`sort by ${column}`, { sort: { column, descending: false } }],
    [`sort by ${column}, descending`, { sort: { column, descending: true } }],
    ...filters.map(([operator, value]): [string, Question] => [
      `${column} ${operator} ${String(value)}`,
      { filters: [{ column, operator, [operator === 'in' ? 'values' : 'value']: value } as Filter] },
    ]),
  ]);
}

/** Each list's slowest question, and every one that misses its target. BENCH_ALL shows the others too. */
export async function listTimes(cluster: TestCluster, jobId: number): Promise<Finding[]> {
  const head = pidsOf(cluster, 'head');
  const findings: Finding[] = [];

  async function measure({ name, ask }: List, questions: [string, Question][], limitMs: number): Promise<void> {
    const results: { what: string; ms: number }[] = [];
    for (const [label, question] of questions) {
      const [times, cpuBefore] = [[] as number[], cpuMs(head)];
      while (times.length < rounds) times.push(await timeMs(() => ask(question)));
      results.push({
        what: `${name}: ${label} (${Math.round((cpuMs(head) - cpuBefore) / rounds)} ms of processor)`,
        ms: median(times),
      });
    }
    const shown = results
      .sort((a, b) => b.ms - a.ms)
      .filter(({ ms }, rank) => rank === 0 || ms >= limitMs || process.env['BENCH_ALL']);
    findings.push(...shown.map(({ what, ms }) => atMost(what, ms, 'ms', limitMs)));
  }

  const lists = listsOf(cluster, jobId);
  for (const list of lists) {
    await measure(list, [['open', {}]], 200);
    await measure(list, questionsOn(list.usual), 200);
    await measure(list, questionsOn(list.others), 2000);
  }
  const [jobs, subtasks] = lists as [List, List];
  const slow = subtasks.ask({ sort: { column: 'commandLine', descending: true }, offset: 500_000 });
  await measure(jobs, [['open, during a slow read', {}]], 200);
  await slow;
  return findings;
}
