import type { TaskRow } from '../../../contract/api/tasks.ts';
import type { ListQuery, Page } from '../../../contract/list-query.ts';
import { limits } from '../../../model/limits.ts';
import { Refusal } from '../../../model/refusal.ts';
import { hasLiteralAsterisk } from '../../../model/sweep.ts';
import { counted } from '../../../model/wording.ts';
import { allOf, clausesOf, readPage, rowsInJson, selectJson } from '../../kernel/store/list.ts';
import type { Query, Reader } from '../../kernel/store/reader.ts';
import { pageLimit } from './page-size.ts';
import {
  anySubtask,
  asRun,
  length,
  generatedNumber,
  everyNumber,
  isWorker,
  subtaskColumns,
  taskSource,
  type SubtaskExpressions,
} from './task-rows.ts';

interface LongTask {
  id: number;
  name: string;
  commandLine: string;
  start: number | null;
  /** Whether it is a list or a sweep over lines, whose index does not follow from its start and step. */
  isIrregular: number;
  isWorker: number;
  hasPastCommands: number;
}

/** The tasks that are searched together: one long task, or all the other sweeps. */
interface SweepGroup {
  where: string;
  texts: (number: string) => Pick<SubtaskExpressions, 'name' | 'commandLine'>;
  /** What orders the tasks, if there are several. */
  order: string[];
  /** Whether a command was changed after it ran. Only then does a search of commands need the sub-tasks' rows. */
  hasPastCommands: boolean;
}

/** Some of a job's sub-tasks, which have enough in common to be searched quickly. */
interface Part {
  expressions: SubtaskExpressions;
  from: string;
  where: string[];
  /** The order in which its rows come without sorting. */
  order: string[];
  /** How many rows it has, from each task's row alone. */
  size?: string;
}

const longTasks = `SELECT id, name, given ->> 'commandLine' AS commandLine, sweep_start AS start,
  t.id IN (SELECT task_id FROM task_inputs) OR EXISTS (SELECT 1 FROM sweep_ranges WHERE task_id = t.id) AS isIrregular,
  ${isWorker} AS isWorker,
  EXISTS (SELECT 1 FROM past_commands WHERE task_id = t.id) AS hasPastCommands FROM tasks t
  WHERE job_id = @jobId AND ${length} > 2000 ORDER BY ${length} DESC LIMIT 40`;
const anyPastCommand = 'SELECT 1 FROM past_commands p CROSS JOIN tasks t ON t.id = p.task_id WHERE t.job_id = @jobId';
/** Up to this many sub-tasks in short tasks, one plain statement is quick enough. */
const maxReadWhole = 200_000;
const rarerStates = ['Queued', 'Ahead', 'Dispatching', 'Running', 'Canceled', 'Skipped'];

const needsRow = (sql: string): boolean => /\bs\./.test(sql);
const isConstant = (sql: string): boolean => !/\b(s|high|low)\./.test(sql);

/** The task's texts are bound, and a text with no asterisk is the same for every sub-task. */
function textsOf(task: LongTask, number: string): Pick<SubtaskExpressions, 'name' | 'commandLine'> {
  const text = (field: 'name' | 'commandLine'): string => {
    const [bound, index] = [`@${field}${task.id}`, `t.sweep_start + (${number} - 1) * t.sweep_step`];
    if (!task[field].includes('*') || (field === 'commandLine' && task.isWorker)) return bound;
    if (task.isIrregular || task.start === null) return anyTexts(number)[field];
    return task[field].includes('**') || hasLiteralAsterisk(task[field])
      ? `with_index(${bound}, ${index})`
      : `replace(${bound}, '*', ${index})`;
  };
  return { name: text('name'), commandLine: text('commandLine') };
}

function anyTexts(number: string): Pick<SubtaskExpressions, 'name' | 'commandLine'> {
  const { name, commandLine } = anySubtask(number);
  return { name, commandLine };
}

/** The columns of a page's rows. Those of a plain long sweep take no look-up and no call of a function. */
function pageColumns(long: LongTask[]): ReturnType<typeof subtaskColumns> {
  const columns = subtaskColumns(asRun(anySubtask('page.number')));
  const plain = long.filter((task) => !task.isIrregular && !task.hasPastCommands);
  for (const field of plain.length > 0 ? (['name', 'commandLine', 'input'] as const) : []) {
    const cases = plain.map(
      (task) => `WHEN ${task.id} THEN ${field === 'input' ? 'NULL' : textsOf(task, 'page.number')[field]}`,
    );
    columns[field] = `CASE t.id ${cases.join(' ')} ELSE ${columns[field]} END`;
  }
  return columns;
}

/** The range of sub-task numbers that the filters allow, so that a page by cursor searches nothing before it. */
function numberBounds({ filters }: ListQuery): [first: number, last: number] {
  let [first, last]: [number, number] = [1, limits.subtasksPerTask];
  for (const filter of filters) {
    const given = 'values' in filter ? filter.values : 'value' in filter ? [filter.value] : undefined;
    if (filter.column !== 'subtask' || !given || given.some((value) => typeof value === 'string')) continue;
    const numbers = given.filter((value) => typeof value === 'number');
    if (['>', '>=', '=', 'in'].includes(filter.operator)) first = Math.max(first, Math.floor(Math.min(...numbers)));
    if (['<', '<=', '=', 'in'].includes(filter.operator)) last = Math.min(last, Math.ceil(Math.max(...numbers)));
  }
  return first <= last ? [first, last] : [1, 0];
}

function partsOf({ where: own, texts, order, hasPastCommands }: SweepGroup, query: ListQuery): Part[] {
  const withRow = (subtask: SubtaskExpressions): SubtaskExpressions => (hasPastCommands ? asRun(subtask) : subtask);
  const [first, last] = numberBounds(query);
  const inBounds = `high.n BETWEEN (${first} - 1) / 1000 AND (${last} - 1) / 1000`;
  const range: Part = {
    expressions: { number: generatedNumber, state: 't.rest', stored: () => 'NULL', ...texts(generatedNumber) },
    from: everyNumber,
    where: [own, inBounds],
    order: [...order, 'high.n', 'low.n'],
    size: length,
  };
  const usual = clausesOf({ columns: subtaskColumns(withRow(anySubtask(generatedNumber))) }, query);
  if (!needsRow([usual.sortKey, ...usual.conditions].join())) return [range];

  const restSize = `(${length} - t.cursor + 1 - (SELECT count(*) FROM subtasks WHERE task_id = t.id AND number >= t.cursor))`;
  const rest: Part = {
    ...range,
    where: [
      own,
      inBounds,
      `high.n >= (t.cursor - 1) / 1000 AND ${generatedNumber} >= t.cursor`,
      `NOT EXISTS (SELECT 1 FROM subtasks WHERE task_id = t.id AND number = ${generatedNumber})`,
    ],
    size: restSize,
  };
  const stored = (state: string, ...where: string[]): Part => ({
    expressions: withRow({ number: 's.number', state, stored: (column) => `s.${column}`, ...texts('s.number') }),
    from: 'tasks t CROSS JOIN subtasks s ON s.task_id = t.id',
    where: [own, `s.number BETWEEN ${first} AND ${last}`, ...where],
    order: [...order, 's.number'],
  });
  const onState = query.filters.filter(({ column }) => column === 'state');
  if (onState.length === 0 && query.sort?.column !== 'state') return [stored('s.state'), rest];

  // The task's counts tell which states are worth a search, and how many of the common ones there are.
  const common = (state: string, count: string): Part => ({
    ...stored(`'${state}'`, `${count} > 0`, `s.state = '${state}'`),
    size: `${count} - iif(t.rest = '${state}', ${restSize}, 0)`,
  });
  const wanted = rarerStates.map((state) => {
    const columns = subtaskColumns(stored(`'${state}'`).expressions);
    return allOf(
      clausesOf({ columns }, query).conditions.filter((_, index) => query.filters[index]?.column === 'state'),
    );
  });
  const rarer = stored(
    's.state',
    't.queued + t.running + t.canceled > 0',
    `(${wanted.join(' OR ')})`,
    "s.state != 'Finished' AND s.state != 'Failed'",
  );
  return [common('Finished', 't.finished'), common('Failed', 't.failed'), rarer, rest];
}

/** The statements for a part's first rows, as sort keys with their sub-tasks, and for its count. */
function statementsFor(
  { expressions, from, where, order, size }: Part,
  query: ListQuery,
): { firstRows: string; count: string } {
  const { conditions, sortKey = 'NULL', direction } = clausesOf({ columns: subtaskColumns(expressions) }, query);
  const matching = `FROM ${from} WHERE ${allOf([...where, ...conditions])}`;
  const keys = `SELECT ${sortKey} AS key, t.number AS task, ${expressions.number} AS number ${matching}
    ORDER BY ${order.map((key) => `${key} ${direction}`).join()}`;
  // Ties are broken by number. Scanning in that order keeps SQLite's sorter from replacing its rows again and again.
  const sorted =
    !query.sort || query.sort.column === 'task' || (isConstant(sortKey) && order[0] !== 't.number')
      ? keys
      : `SELECT * FROM (${keys} LIMIT -1) ORDER BY key ${direction}, task ${direction}, number ${direction}`;
  return {
    firstRows: `SELECT * FROM (${sorted} LIMIT @limit + @offset)`,
    count:
      size && conditions.every(isConstant)
        ? `SELECT sum(${size}) AS part FROM tasks t WHERE ${allOf([where[0]!, ...conditions])}`
        : `SELECT count(*) AS part ${matching}`,
  };
}

/**
 * A job's sub-tasks. They have no index, which would cost something at each start and end. Instead a long sweep is read
 * in parts, most of which need no sorting and no counting, and only the page's rows are built whole.
 */
async function readWholePage(
  reader: Reader,
  ofJob: Query['parameters'],
  query: ListQuery,
  fields?: readonly (keyof TaskRow)[],
): Promise<Page<TaskRow>> {
  const source = { ...taskSource(true), parameters: ofJob, fields };
  const { direction, parameters } = clausesOf(source, query);
  const [long, [job]] = (await reader.read(
    { sql: longTasks, parameters: ofJob },
    {
      sql: `SELECT (${source.unfilteredTotal}) AS total, EXISTS (${anyPastCommand}) AS hasPastCommands`,
      parameters: ofJob,
    },
  )) as [LongTask[], [{ total: number; hasPastCommands: number }]];
  if (long.length === 0 && job.total <= maxReadWhole) return readPage(reader, source, query);

  for (const { id, name, commandLine } of long)
    Object.assign(parameters, { [`name${id}`]: name, [`commandLine${id}`]: commandLine });
  const others = `t.job_id = @jobId AND t.id NOT IN (${long.map(({ id }) => id).join()})`;
  const short: Part = {
    expressions: asRun(anySubtask(generatedNumber)),
    from: source.from,
    where: [`${others} AND t.type != 'ParametricSweep'`],
    order: source.order,
  };
  const sweeps: SweepGroup[] = [
    ...long.map((task): SweepGroup => ({
      where: `t.id = ${task.id}`,
      texts: (number) => textsOf(task, number),
      order: [],
      hasPastCommands: task.hasPastCommands === 1,
    })),
    {
      where: `${others} AND t.type = 'ParametricSweep'`,
      texts: anyTexts,
      order: ['t.number'],
      hasPastCommands: job.hasPastCommands === 1,
    },
  ];
  const statements = [short, ...sweeps.flatMap((tasks) => partsOf(tasks, query))].map((part) =>
    statementsFor(part, query),
  );
  const order = (table: string): string =>
    ['key', 'task', 'number'].map((key) => `${table}.${key} ${direction}`).join();
  const page = `FROM (SELECT * FROM (${statements.map(({ firstRows }) => firstRows).join(' UNION ALL ')}) firsts ORDER BY ${order('firsts')} LIMIT @limit OFFSET @offset) page
    CROSS JOIN tasks t ON t.job_id = @jobId AND t.number = page.task
    LEFT JOIN subtasks s ON s.task_id = t.id AND s.number = page.number ORDER BY ${order('page')}`;
  const found = await rowsInJson<TaskRow>(await reader.all(selectJson(pageColumns(long), page, fields), parameters));
  // Counting would search it all again.
  if (query.uncounted || (found.length < query.limit && query.offset === 0))
    return { rows: found, total: found.length };

  const counts = `SELECT sum(part) FROM (${statements.map(({ count }) => count).join(' UNION ALL ')})`;
  const [count] = await reader.all<{ total: number }>(
    `SELECT (${query.filters.length > 0 ? counts : source.unfilteredTotal}) AS total`,
    parameters,
  );
  return { rows: found, total: count?.total ?? 0 };
}

export async function readSubtasks(
  reader: Reader,
  ofJob: Query['parameters'],
  query: ListQuery,
  fields?: readonly (keyof TaskRow)[],
): Promise<Page<TaskRow>> {
  const limit = await pageLimit(reader, ofJob, query);
  const page = await readWholePage(reader, ofJob, { ...query, limit }, fields);
  if (limit === query.limit || page.rows.length < limit) return page;
  if (query.mayBeShort) return { ...page, isShort: true };
  throw new Refusal('invalid', `The job's commands are long. Ask for at most ${counted(limit, 'sub-task')} at a time.`);
}
