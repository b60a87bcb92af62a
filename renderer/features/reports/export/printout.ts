import { Chart } from 'chart.js';
import type { ReportTable } from '../../../../core/formats/report-tables.ts';
import { themeFor } from '../../../ui/theme.ts';
import type { Picture } from '../charts/chart-card.tsx';
import { configurationOf } from '../charts/configuration.ts';

/** What an export is made from. */
export interface Printout {
  title: string;
  caption: string;
  note: string;
  pictures: Picture[];
  /** A total is printed, but would get in a spreadsheet's way. */
  tables: (ReportTable & { title: string; total?: ReportTable['rows'][number] })[];
}

/** Exports go onto white pages, whatever the console looks like. */
export const paper = themeFor('light');

/** Device pixels to a pixel of the layout. */
const sharpness = 2;

export function newCanvas(width: number, height: number): [HTMLCanvasElement, CanvasRenderingContext2D] {
  const canvas = Object.assign(document.createElement('canvas'), {
    width: width * sharpness,
    height: height * sharpness,
  });
  const pen = canvas.getContext('2d')!;
  pen.scale(sharpness, sharpness);
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, width, height);
  return [canvas, pen];
}

export function drawnChart({ plot, height }: Picture, width: number): HTMLCanvasElement {
  const configuration = configurationOf(plot, paper);
  const options = { ...configuration.options, responsive: false, devicePixelRatio: sharpness };
  const chart = new Chart(Object.assign(document.createElement('canvas'), { width, height }), {
    ...configuration,
    options,
  });
  const [copy, pen] = newCanvas(width, height);
  pen.drawImage(chart.canvas, 0, 0, width, height);
  chart.destroy();
  return copy;
}
