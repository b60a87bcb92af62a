import type { Api, InputOf } from '../../contract/api.ts';
import type { Report } from '../../contract/api/reports.ts';
import { localDay, readMoment } from '../../formats/moments.ts';
import { readRate } from '../../formats/rate.ts';
import {
  captionOf,
  headingOf,
  overviewTable,
  repricingText,
  tableNames,
  tableOf,
  textsOf,
  totalRow,
  type ReportTable,
} from '../../formats/report-tables.ts';
import { maxRangesAgo, rangeBefore } from '../../model/days.ts';
import { Refusal } from '../../model/refusal.ts';
import { groupings, kindOf, overviewReports, reportNames, type ReportName } from '../../model/reports.ts';
import { command, type Command, type CommandGroup } from '../command.ts';
import type { Context } from '../context.ts';
import { csvOption, fittedLines, printCsv } from '../output/figures.ts';
import { printable } from '../output/print.ts';
import { usageError } from '../parsing/errors.ts';
import { count, flag, oneOf, text, type Given } from '../parsing/options.ts';

const rangeOptions = {
  range: oneOf(
    ['Day', 'Week', 'Month'],
    'The day, the week (from Sunday) or the month. Unset, what /date names, or else the week.',
  ),
  date: text('YYYY-MM-DD', 'A day in that range, or YYYY-MM for a month. Unset, today.'),
  ago: count('N', 'So many ranges earlier. With /range:Month, 1 is last month.', [0, maxRangesAgo]),
  from: text('YYYY-MM-DD', 'The first day of a range of your own.'),
  to: text('YYYY-MM-DD', 'Its last day. Unset, today.'),
  csv: csvOption,
};

const tableOption = oneOf(tableNames, 'Print only this table. Unset, CSV holds the comparison.');

const subjectOptions = {
  nodes: { group: { ...text('GROUP', 'Compare the nodes of this group. Unset, the groups.'), aliases: ['nodegroup'] } },
  pools: { pool: text('POOL', 'Only this pool.') },
  jobs: {
    by: oneOf(groupings, 'What to group the jobs by. Unset, User.'),
    only: text('NAME', 'Only this one of them.'),
  },
};

type ReportOptions = typeof rangeOptions & { table: typeof tableOption } & typeof subjectOptions.nodes &
  typeof subjectOptions.pools &
  typeof subjectOptions.jobs;

function dayFrom(option: string, typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const time = readMoment(typed, 'local');
  if (time === undefined) throw usageError(`${option}: "${typed}" is not a date. Write it as 2030-12-31.`);
  return localDay(time);
}

function rangeFrom({
  range,
  date,
  ago,
  from,
  to,
}: Given<typeof rangeOptions>): Omit<InputOf<'reports.read'>, 'report'> {
  if (from === undefined && to === undefined) {
    const isMonth = /^\d{4}-\d\d$/.test(date ?? '');
    const kind = range ?? (isMonth ? 'Month' : date === undefined ? 'Week' : 'Day');
    const day = dayFrom('/date', isMonth ? `${date}-01` : date);
    return { range: kind, from: ago ? rangeBefore(kind, day ?? localDay(Date.now()), ago).from : day };
  }
  if (from === undefined || (range ?? date ?? ago) !== undefined)
    throw usageError('Give /from with or without /to, or else /range, /date and /ago.');
  return { range: 'Custom', from: dayFrom('/from', from), to: dayFrom('/to', to) };
}

function linesOf(table: ReportTable): string[] {
  return fittedLines(...textsOf(table));
}

function printTableCsv(context: Context, { columns, rows }: ReportTable): Promise<void> {
  return printCsv(context, columns.map(headingOf), rows);
}

function pageOf(report: Report): string[] {
  const comparison = tableOf(report, 'comparison');
  comparison.rows.push(totalRow(report));
  const tables = [comparison, tableOf(report, 'trend'), ...(report.bill ? [tableOf(report, 'bill')] : [])];
  const { title, method } = kindOf(report.report);
  return [
    printable(`${title}, ${captionOf(report)}`),
    ...tables.flatMap((table) => ['', ...linesOf(table)]),
    '',
    method,
  ];
}

function reportCommand(name: ReportName): Command {
  const { title, method, subject } = kindOf(name);
  return command({
    summary: `The ${title} report.`,
    notes: [method],
    options: { ...rangeOptions, ...subjectOptions[subject], table: tableOption } as ReportOptions,
    examples: [`drover report ${name} --range Month${subject === 'jobs' ? ' --by Project' : ''}`],
    async run({ options, show }, context) {
      const { table, by: groupBy, group, pool, only = group ?? pool } = options;
      if (table === 'bill' && name !== 'chargeback') throw usageError('Only the chargeback report has a bill.');
      const report = await context.api('reports.read', { report: name, ...rangeFrom(options), groupBy, only });
      if (options.csv) return printTableCsv(context, tableOf(report, table ?? 'comparison'));
      await show(table ? report[table] : report, () => (table ? linesOf(tableOf(report, table)) : pageOf(report)));
    },
  });
}

const overview = command({
  summary: 'The main figures of five reports.',
  options: rangeOptions,
  examples: ['drover report overview --date 2030-12'],
  async run({ options, show }, context) {
    const range = rangeFrom(options);
    const reports = await Promise.all(
      overviewReports.map((report) => context.api('reports.read', { report, ...range })),
    );
    if (options.csv) return printTableCsv(context, overviewTable(reports, 'numbers'));
    await show(reports, () => [`Overview, ${captionOf(reports[0]!)}`, '', ...linesOf(overviewTable(reports, 'texts'))]);
  },
});

function rateFrom(word: string): [string, number | null] {
  const [, group, rate = ''] = /^([^=]+)=(.*)$/.exec(word) ?? [];
  if (group === undefined)
    throw usageError(`"${word}" is not a rate. Write GROUP=0.25, or GROUP= to take its rate away.`);
  return [group, readRate(group, rate)];
}

/** Returns what happened to the earlier days. */
async function backdate(
  api: Api,
  changes: InputOf<'reports.setRates'>,
  from: string,
  reprice: boolean = false,
): Promise<string> {
  const foreseen = reprice ? null : await api('reports.previewRates', { changes, from });
  if (foreseen)
    throw new Refusal('conflict', `${repricingText(foreseen)} Nothing was changed. To go ahead, add --yes.`);
  const repricing = await api('reports.editRates', { changes, from, reprice });
  return repricing ? repricingText(repricing) : 'No earlier day has changed.';
}

const rates = command({
  summary: 'Show or set the price of a core-hour in each node group.',
  notes: [
    'A rate holds from the beginning of today, or of the day that `--from` gives. With no rate named, `--from` applies to all that are set.',
    'A node in several groups takes the rate of a custom group before that of a built-in one, and then the highest.',
  ],
  operands: ['[GROUP=RATE...]'],
  options: {
    from: text('YYYY-MM-DD', 'Start on this past day. Without --yes, only say what that would change.'),
    yes: flag('Go ahead although the charges of earlier days change.'),
  },
  examples: [
    'drover report rates ComputeNodes=0.05 BigMemory=0.12',
    'drover report rates ComputeNodes=0.05 --from 2030-01-01 --yes',
  ],
  async run({ operands, options, show }, { api }) {
    const from = dayFrom('/from', options.from);
    const changes = Object.fromEntries(operands.map(rateFrom));
    const notes = from
      ? ['', await backdate(api, operands.length > 0 ? changes : await api('reports.rates', {}), from, options.yes)]
      : [];
    if (!from && operands.length > 0) await api('reports.setRates', changes);
    const all = await api('reports.rates', {});
    await show(all, () => [...fittedLines(['Node group', 'Rate'], Object.entries(all)), ...notes]);
  },
});

export const report: CommandGroup = {
  summary: 'Report on the use of the cluster, or on your own, today included.',
  commands: { overview, ...Object.fromEntries(reportNames.map((name) => [name, reportCommand(name)])), rates },
  aliases: Object.fromEntries(reportNames.map((name) => [kindOf(name).title.toLowerCase().replaceAll(' ', '-'), name])),
};
