import type { Theme } from '@mui/material/styles';
import type { ChartOptions } from 'chart.js';
import { colorOf, toneOf } from '../../../ui/status.tsx';
import type { Bars, Lines } from './plot.ts';

const hues = {
  light: ['#2f6fd0', '#e08a1e', '#1d9a8a', '#8a5cd0', '#d0507e', '#6b8e23', '#3aa6d8', '#8c6d52'],
  dark: ['#6ea6f5', '#f0b055', '#4cc9b8', '#b595f0', '#f08bb0', '#a5c85a', '#7fd4f5', '#c4a58a'],
};
export const mostInLegend = 12;

/** A state has the colour that it has everywhere in the console. */
export function colorsOf({ series }: Bars | Lines, { palette }: Theme): string[] {
  const tones = series.map(({ label }) => toneOf(label));
  // Beside states, the first hues would be taken for them.
  const own = tones.every((tone) => tone === 'neutral')
    ? hues[palette.mode]
    : [palette.grey[500], ...hues[palette.mode].slice(3)];
  let used = 0;
  return tones.map((tone) => (tone === 'neutral' ? own[used++ % own.length]! : colorOf(palette, tone)));
}

function stepOf(plot: Bars | Lines): number | undefined {
  const values =
    plot.kind === 'bars'
      ? plot.series.flatMap((each) => each.values)
      : plot.series.flatMap(({ points }) => points.map(([, value]) => value));
  const highest = values.reduce<number>((most, value) => Math.max(most, value ?? 0), plot.top ?? 0);
  return plot.steps?.find((step) => step * 5 >= highest);
}

// oxlint-disable-next-line typescript/explicit-function-return-type -- Each part must fit both kinds of chart, whose types differ.
export function frameOf(plot: Bars | Lines, { palette, typography }: Theme) {
  const text = { color: palette.text.secondary, font: { family: typography.fontFamily, size: 11 } };
  const border = { display: false };
  return {
    common: { animation: false, maintainAspectRatio: false, locale: 'en-US' } satisfies ChartOptions,
    legend: {
      display: plot.series.length > 1 && plot.series.length <= mostInLegend,
      position: 'bottom',
      labels: { ...text, boxWidth: 9, boxHeight: 9 },
    } as const,
    along: {
      stacked: plot.stacked,
      border,
      grid: { display: false },
      ticks: { ...text, maxRotation: 0, autoSkipPadding: 16 },
    },
    across: {
      stacked: plot.stacked,
      border,
      beginAtZero: true,
      suggestedMax: plot.top,
      grid: { color: palette.divider, drawTicks: false },
      ticks: {
        ...text,
        padding: 6,
        maxTicksLimit: 6,
        stepSize: stepOf(plot),
        maxRotation: 0,
        precision: plot.whole ? 0 : undefined,
        callback: (value: string | number) => (plot.tick ?? plot.text)(Number(value)),
      },
    },
  };
}
