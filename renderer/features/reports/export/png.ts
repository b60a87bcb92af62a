import { drawnChart, newCanvas, paper, type Printout } from './printout.ts';

const [width, margin, headHeight, titleHeight] = [960, 24, 64, 44];

/** The charts, one under the other. */
export function pngOf({ title, caption, pictures }: Printout): Promise<Blob> {
  const height = pictures.reduce((sum, picture) => sum + titleHeight + picture.height, headHeight + margin);
  const [canvas, pen] = newCanvas(width, height);
  function write(text: string, font: string, y: number): void {
    pen.font = `${font} ${paper.typography.fontFamily}`;
    pen.fillStyle = paper.palette.text.primary;
    pen.fillText(text, margin, y, width - 2 * margin);
  }
  write(title, '600 20px', 38);
  write(caption, '13px', 58);
  let top = headHeight;
  for (const picture of pictures) {
    top += titleHeight;
    write(picture.title, '600 14px', top - 12);
    pen.drawImage(drawnChart(picture, width - 2 * margin), margin, top, width - 2 * margin, picture.height);
    top += picture.height;
  }
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error('The picture is too large.')))),
  );
}
