import type { Figures, Report } from '../../../../core/contract/api/reports.ts';
import { figureText, nameText, unitSymbol } from '../../../../core/formats/report-tables.ts';
import { kindOf, type FigureUnit } from '../../../../core/model/reports.ts';
import { durationText } from '../../../ui/format.ts';
import { chunksOf } from '../chunks.ts';
import type { Picture } from './chart-card.tsx';
import type { Bars } from './plot.ts';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const roundSeconds = [
  0.01, 0.05, 0.2, 1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21_600, 86_400, 172_800, 604_800,
];
const longestLabel = 28;
const barsPerChart = 12;

/** A figure that stands alone, with its unit. */
export function amountText(value: number | null, unit: FigureUnit): string {
  if (value === null) return '–';
  if (unit === 'seconds') return durationText(value * 1000);
  if (unit === 'hours' && value > 0 && value < 1) return durationText(value * 3_600_000);
  return [figureText(value, unit), unitSymbol(unit)].join(unit === 'percent' ? '' : ' ').trim();
}

function barsOf({ report, total }: Report, labels: string[], lines: { figures: Figures }[]): Bars {
  const { figures, charted, stacked } = kindOf(report);
  const { unit } = figures[charted[0]]!;
  const suffix = { percent: '%', hours: ' h' }[unit as string] ?? '';
  const isUnderAnHour = unit === 'hours' && charted.every((key) => (total[key] ?? 0) < 1);
  // Set where the axis is written as lengths of time.
  const secondsPerUnit = unit === 'seconds' ? 1 : isUnderAnHour ? 3600 : undefined;
  return {
    kind: 'bars',
    labels,
    series: charted.map((key) => ({
      label: figures[key]!.label,
      values: lines.map((line) => line.figures[key] ?? null),
    })),
    text: (value) => amountText(value, unit),
    tick: (value) =>
      secondsPerUnit
        ? durationText(value * secondsPerUnit * 1000)
            .replace(/ 00 \w+$|\.0/, '')
            .replace(/^0 ms/, '0')
        : compact.format(value) + suffix,
    top: unit === 'percent' ? 100 : undefined,
    steps: secondsPerUnit && roundSeconds.map((seconds) => seconds / secondsPerUnit),
    whole: unit === 'count',
    stacked,
  };
}

function dateLabel(period: string, withWeekday: boolean): string {
  const parts: Intl.DateTimeFormatOptions =
    period.length === 7 ? { year: 'numeric' } : { day: 'numeric', weekday: withWeekday ? 'short' : undefined };
  return new Date(period).toLocaleDateString('en-US', { timeZone: 'UTC', month: 'short', ...parts });
}

export function trendPicture(report: Report, onPick?: (place: number) => void): Picture {
  const labels = report.trend.map(({ name }) => dateLabel(name, report.trend.length <= 7));
  return { title: 'Trend', plot: { ...barsOf(report, labels, report.trend), onPick }, height: 210 };
}

/** The length of the longest bar. */
function longestOf({ labels, series, stacked }: Bars): number {
  return labels.reduce((longest, _, place) => {
    const values = series.map((each) => each.values[place] ?? 0);
    return Math.max(longest, stacked ? values.reduce((sum, value) => sum + value) : Math.max(...values));
  }, 0);
}

/** A long comparison takes several charts, which share one scale. Each comes with the lines that it shows. */
export function comparisonPictures(report: Report): (Picture & { plot: Bars; lines: Report['comparison'] })[] {
  const { comparison, by } = report;
  const barsOfLines = (lines: Report['comparison']): Bars =>
    barsOf(
      report,
      lines.map(({ name }) => (name.length > longestLabel ? `${name.slice(0, longestLabel)}…` : nameText(name))),
      lines,
    );
  const whole = barsOfLines(comparison);
  const top = whole.top ?? (longestOf(whole) || undefined);
  const lane = whole.stacked ? 26 : 16 + 10 * whole.series.length;
  return chunksOf(comparison, barsPerChart).map((lines, place) => {
    const before = place * barsPerChart;
    const part = `, ${before + 1} to ${before + lines.length} of ${comparison.length}`;
    return {
      title: `Comparison by ${by.toLowerCase()}${comparison.length > barsPerChart ? part : ''}`,
      plot: { ...barsOfLines(lines), top, horizontal: true },
      height: (whole.series.length > 1 ? 64 : 36) + lane * lines.length,
      lines,
    };
  });
}
