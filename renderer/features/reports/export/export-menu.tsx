import FileDownloadOutlined from '@mui/icons-material/FileDownloadOutlined';
import Button from '@mui/material/Button';
import Menu from '@mui/material/Menu';
import MenuItem from '@mui/material/MenuItem';
import { useState, type ReactNode } from 'react';
import { byteOrderMark, csvText } from '../../../../core/formats/csv.ts';
import { headingOf } from '../../../../core/formats/report-tables.ts';
import { saveFile } from '../../../app/files.ts';
import { attempt } from '../../../app/toasts.ts';
import { pngOf } from './png.ts';
import type { Printout } from './printout.ts';

export function ExportMenu({ printout }: { printout: Printout }): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const name = `${printout.title}, ${printout.caption}`;
  const formats = [
    { label: 'PDF', file: `${name}.pdf`, make: async () => (await import('./pdf.ts')).pdfOf(printout) },
    { label: 'PNG', file: `${name}.png`, make: () => pngOf(printout) },
    ...printout.tables.map(({ title, columns, rows }) => ({
      label: `CSV: ${title}`,
      file: `${name}, ${title}.csv`,
      make: () => byteOrderMark + csvText([columns.map(headingOf), ...rows]),
    })),
  ];
  function save({ file, make }: (typeof formats)[number]): void {
    setAnchor(null);
    void attempt(async () => saveFile(file, [await make()]));
  }
  return (
    <>
      <Button color="inherit" startIcon={<FileDownloadOutlined />} onClick={(event) => setAnchor(event.currentTarget)}>
        Export
      </Button>
      <Menu open={anchor !== null} anchorEl={anchor} onClose={() => setAnchor(null)}>
        {formats.map((format) => (
          <MenuItem key={format.label} onClick={() => save(format)}>
            {format.label}
          </MenuItem>
        ))}
      </Menu>
    </>
  );
}
