import { jsPDF } from 'jspdf';
import { textsOf } from '../../../../core/formats/report-tables.ts';
import { drawnChart, newCanvas, paper, type Printout } from './printout.ts';

/** In points, on A4. */
const [margin, width, bottom] = [44, 507, 798];
const chartPixels = 760;

interface Style {
  size: number;
  bold?: boolean;
  align?: 'left' | 'right';
}

/** A document that is written from the top down. */
class Pages {
  readonly pdf = new jsPDF({ unit: 'pt', format: 'a4', compress: true });
  y = margin;

  /** True if it took a new page. */
  makeRoom(height: number): boolean {
    if (this.y + height <= bottom) return false;
    this.pdf.addPage();
    this.y = margin;
    return true;
  }

  wrap(text: string, room: number, { size, bold }: Style): string[] {
    return this.pdf
      .setFont('helvetica', bold ? 'bold' : 'normal')
      .setFontSize(size)
      .splitTextToSize(text, room) as string[];
  }

  /** PDF's own fonts hold little more than Latin-1, so any other text is drawn by the browser. */
  put(text: string, x: number, y: number, room: number, { size, bold, align = 'left' }: Style): void {
    if (/^[ -~\xa0-\xff]*$/.test(text)) {
      this.pdf.setFont('helvetica', bold ? 'bold' : 'normal').setFontSize(size);
      this.pdf.text(text, align === 'left' ? x : x + room, y + size, { align });
      return;
    }
    const [canvas, pen] = newCanvas(2 * room, 2.6 * size);
    pen.font = `${bold ? 600 : 400} ${2 * size}px ${paper.typography.fontFamily}`;
    pen.fillStyle = 'black';
    pen.fillText(text, 0, 2 * size, 2 * room);
    this.pdf.addImage(canvas, 'PNG', x, y, room, 1.3 * size);
  }

  paragraph(text: string, style: Style, after: number): void {
    for (const line of this.wrap(text, width, style)) {
      this.makeRoom(style.size * 1.35);
      this.put(line, margin, this.y, width, style);
      this.y += style.size * 1.35;
    }
    this.y += after;
  }

  /** It stays on the page of what follows. */
  heading(text: string, following: number): void {
    this.makeRoom(34 + following);
    this.y += 12;
    this.paragraph(text, { size: 12, bold: true }, 4);
  }

  table({ columns, rows, total }: Printout['tables'][number]): void {
    const [headings, texts] = textsOf({ columns, rows: total ? [...rows, total] : rows });
    // The first column, which names the row, is twice as wide.
    const share = width / (columns.length + 1);
    const row = (cells: string[], bold: boolean): void => {
      const placed = cells.map((text, place) => {
        const style: Style = { size: 8.5, bold, align: columns[place]?.unit ? 'right' : 'left' };
        const [x, room] = place === 0 ? [margin, 2 * share - 6] : [margin + (place + 1) * share + 6, share - 6];
        return { x, room, style, lines: this.wrap(text, room, style) };
      });
      const height = 6 + 11 * Math.max(...placed.map(({ lines }) => lines.length));
      if (this.makeRoom(height) && cells !== headings) row(headings, true);
      for (const { x, room, style, lines } of placed)
        lines.forEach((line, place) => this.put(line, x, this.y + 2 + 11 * place, room, style));
      this.y += height;
      this.pdf.setDrawColor(paper.palette.divider).line(margin, this.y, margin + width, this.y);
    };
    row(headings, true);
    texts.forEach((cells, place) => row(cells, place === rows.length));
  }
}

export function pdfOf({ title, caption, note, pictures, tables }: Printout): Blob {
  const pages = new Pages();
  const { pdf } = pages;
  pdf.setProperties({ title, creator: 'Drover' });
  pages.paragraph(title, { size: 18, bold: true }, 2);
  pages.paragraph(caption, { size: 11 }, 8);
  pages.paragraph(note, { size: 9 }, 0);
  for (const picture of pictures) {
    const height = (picture.height * width) / chartPixels;
    pages.heading(picture.title, height);
    pdf.addImage(drawnChart(picture, chartPixels), 'PNG', margin, pages.y, width, height);
    pages.y += height;
  }
  for (const table of tables) {
    pages.heading(table.title, 60);
    pages.table(table);
  }
  for (let page = 1; page <= pdf.getNumberOfPages(); page++) {
    pdf.setPage(page);
    pages.put(`Page ${page} of ${pdf.getNumberOfPages()}`, margin, bottom + 12, width, { size: 8, align: 'right' });
  }
  return pdf.output('blob');
}
