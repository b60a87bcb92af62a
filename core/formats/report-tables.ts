import type { Figures, Report, Repricing } from '../contract/api/reports.ts';
import { rangeText } from '../model/days.ts';
import { kindOf, type Figure, type FigureUnit } from '../model/reports.ts';

export const tableNames = ['comparison', 'trend', 'bill'] as const;
export type TableName = (typeof tableNames)[number];

export interface ReportTable {
  /** A column with no unit is shown as it is. */
  columns: { label: string; unit?: FigureUnit }[];
  rows: (string | number | null)[][];
}

const units: Record<FigureUnit, { symbol?: string; decimals: number }> = {
  percent: { symbol: '%', decimals: 1 },
  count: { decimals: 0 },
  hours: { symbol: 'hours', decimals: 2 },
  seconds: { symbol: 'seconds', decimals: 1 },
  cores: { symbol: 'cores', decimals: 2 },
  gigabytes: { symbol: 'GB', decimals: 2 },
  money: { decimals: 2 },
};

export function unitSymbol(unit: FigureUnit): string | undefined {
  return units[unit].symbol;
}

export function headingOf({ label, unit }: ReportTable['columns'][number]): string {
  const symbol = unit && unitSymbol(unit);
  return symbol ? `${label} (${symbol})` : label;
}

/** A figure below the last decimal is not shown as zero, so that short jobs still show. */
export function figureText(value: string | number | null, unit: FigureUnit | undefined): string {
  if (typeof value !== 'number' || !unit) return String(value ?? '');
  const { decimals } = units[unit];
  const least = 10 ** -decimals;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value > 0 && value < least ? `<${least.toFixed(decimals)}` : value.toLocaleString('en-US', digits);
}

/** Jobs with no project, or no service, are grouped under the empty name. */
export function nameText(name: string): string {
  return name || '(none)';
}

export function captionOf({ only, from, to }: Report): string {
  return [rangeText({ from, to }), ...(only === null ? [] : [nameText(only)])].join(', ');
}

export function repricingText({ from, to, coreHours, billedCoreHours, before, after }: Repricing): string {
  const days = from === to ? `on ${from}` : `from ${from} to ${to}`;
  const billed =
    billedCoreHours > 0 ? `Of those hours, ${figureText(billedCoreHours, 'hours')} were` : 'None of them was';
  return `The charge for ${figureText(coreHours, 'hours')} core-hours ${days} goes from ${figureText(before, 'money')} to ${figureText(after, 'money')}. ${billed} billed already.`;
}

export function tableOf(report: Report, table: TableName): ReportTable {
  if (table === 'bill') {
    const figures: Figure[] = [
      { label: 'Cores held', unit: 'hours' },
      { label: 'Charge', unit: 'money' },
    ];
    return {
      columns: [{ label: report.by }, { label: 'Node group' }, { label: 'Rate' }, ...figures],
      rows: (report.bill ?? []).map((line) => [
        nameText(line.name),
        nameText(line.nodeGroup),
        line.rate,
        line.coreHours,
        line.charge,
      ]),
    };
  }
  const { figures } = kindOf(report.report);
  const row = (name: string, values: Figures): ReportTable['rows'][number] => [
    nameText(name),
    ...Object.keys(figures).map((key) => values[key] ?? null),
  ];
  return {
    columns: [{ label: table === 'trend' ? 'Date' : report.by }, ...Object.values(figures)],
    rows: report[table].map((line) => row(line.name, line.figures)),
  };
}

export function totalRow({ report, total }: Report): ReportTable['rows'][number] {
  return ['Total', ...Object.keys(kindOf(report).figures).map((key) => total[key] ?? null)];
}

/** The table with its hours as seconds, if none of them reaches an hour. */
function inReadableUnits(table: ReportTable): ReportTable {
  const { columns, rows } = table;
  const isHours = (value: unknown, place: number): value is number =>
    typeof value === 'number' && columns[place]?.unit === 'hours';
  const hours = rows.flatMap((row) => row.filter(isHours));
  if (hours.some((value) => value >= 1) || hours.every((value) => value === 0)) return table;
  return {
    columns: columns.map((column) => (column.unit === 'hours' ? { ...column, unit: 'seconds' } : column)),
    rows: rows.map((row) => row.map((value, place) => (isHours(value, place) ? value * 3600 : value))),
  };
}

/** A table's headings and rows, formatted for display. */
export function textsOf(table: ReportTable): [string[], string[][]] {
  const { columns, rows } = inReadableUnits(table);
  return [
    columns.map(headingOf),
    rows.map((row) => row.map((value, place) => figureText(value, columns[place]?.unit))),
  ];
}

/** The figures that each report of the Overview charts, for its whole range. */
export function overviewTable(reports: Report[], as: 'numbers' | 'texts'): ReportTable {
  return {
    columns: [{ label: 'Report' }, { label: 'Figure' }, { label: 'Value' }],
    rows: reports.flatMap(({ report, total }) => {
      const { title, figures, charted } = kindOf(report);
      return charted.map((key) => {
        const [figure, value] = [figures[key]!, total[key] ?? null];
        return [title, headingOf(figure), as === 'texts' ? figureText(value, figure.unit) : value];
      });
    }),
  };
}
