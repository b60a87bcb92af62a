import { alpha, type Theme } from '@mui/material/styles';
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartConfiguration,
} from 'chart.js';
import { localTime } from '../../../../core/formats/moments.ts';
import { colorsOf, frameOf, mostInLegend } from './frame.ts';
import type { Bars, Lines } from './plot.ts';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

function barsOf(plot: Bars, theme: Theme): ChartConfiguration<'bar'> {
  const { labels, series, horizontal, onPick } = plot;
  const { common, legend, along, across } = frameOf(plot, theme);
  const colors = colorsOf(plot, theme);
  const axis = horizontal ? 'y' : 'x';
  const datasets = series.map(({ label, values }, place) => ({
    label,
    data: values,
    backgroundColor: colors[place],
    borderRadius: 2,
    maxBarThickness: horizontal ? 20 : 56,
  }));
  return {
    type: 'bar',
    data: { labels, datasets },
    options: {
      ...common,
      indexAxis: axis,
      // A bar may be too small to hit, so its whole lane takes the click.
      interaction: { mode: 'index', axis, intersect: false },
      scales: horizontal
        ? { x: across, y: { ...along, ticks: { ...along.ticks, autoSkip: false } } }
        : { x: along, y: across },
      onClick: (_event, [hit]) => hit && onPick?.(hit.index),
      onHover: (_event, [hit], { canvas }) => (canvas.style.cursor = hit && onPick ? 'pointer' : ''),
      plugins: {
        legend,
        tooltip: {
          filter: ({ raw }) => raw !== null,
          callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${plot.text(Number(raw))}` },
        },
      },
    },
  };
}

/** Round local times, at most six of them. */
function timeTicks(from: number, to: number): { value: number }[] {
  const minutes = [1, 2, 5, 10, 15, 30, 60, 120, 360, 720, 1440, 2880, 10_080, 43_200, 129_600];
  const step = 60_000 * (minutes.find((each) => each * 60_000 * 6 >= to - from) ?? 525_600);
  const offset = new Date(to).getTimezoneOffset() * 60_000;
  const first = Math.ceil((from - offset) / step) * step + offset;
  return Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, place) => ({ value: first + place * step }));
}

function linesOf(plot: Lines, theme: Theme): ChartConfiguration<'line'> {
  const { series, from, to, gapMs } = plot;
  const { common, legend, along, across } = frameOf(plot, theme);
  const colors = colorsOf(plot, theme);
  const datasets = series.map(({ label, points }, place) => {
    const color = colors[place]!;
    return {
      label,
      data: points.map(([x, y]) => ({ x, y })),
      borderColor: color,
      backgroundColor: series.length === 1 ? alpha(color, 0.14) : color,
      fill: series.length === 1,
      borderWidth: 1.5,
      pointRadius: points.length === 1 ? 2 : 0,
      spanGaps: gapMs,
    };
  });
  const shown = to - from > 2 * 86_400_000 ? [5, 10] : [11, 16];
  return {
    type: 'line',
    data: { datasets },
    options: {
      ...common,
      parsing: false,
      interaction: { mode: 'nearest', axis: series.length > mostInLegend ? 'xy' : 'x', intersect: false },
      scales: {
        x: {
          ...along,
          type: 'linear',
          min: from,
          max: to,
          afterBuildTicks: (scale) => (scale.ticks = timeTicks(from, to)),
          ticks: { ...along.ticks, callback: (time) => localTime(Number(time)).slice(...shown) },
        },
        y: across,
      },
      plugins: {
        legend,
        tooltip: {
          callbacks: {
            title: ([first]) => localTime(first?.parsed.x ?? 0),
            label: ({ dataset, parsed }) => `${dataset.label}: ${plot.text(parsed.y ?? 0)}`,
          },
        },
      },
    },
  };
}

export function configurationOf(plot: Bars | Lines, theme: Theme): ChartConfiguration {
  return (plot.kind === 'bars' ? barsOf(plot, theme) : linesOf(plot, theme)) as ChartConfiguration;
}
