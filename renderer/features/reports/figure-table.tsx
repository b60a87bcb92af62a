import { styled } from '@mui/material/styles';
import type { ReactNode } from 'react';
import { textsOf, type ReportTable } from '../../../core/formats/report-tables.ts';
import { PlainTable } from '../../ui/table.tsx';
import { LinkButton } from '../../ui/text.tsx';

const Table = styled(PlainTable)({
  'th, td': { padding: '5px 0 5px 16px', '&:first-of-type': { paddingLeft: 0 } },
  th: { whiteSpace: 'normal', verticalAlign: 'bottom' },
  '[data-figure]': { textAlign: 'right' },
  'tbody tr:last-of-type td': { borderBottom: 0 },
});

interface FigureTableProps {
  label: string;
  table: ReportTable;
  /** Is given the place of the row whose name was clicked. */
  onPick?: (place: number) => void;
}

export function FigureTable({ label, table, onPick }: FigureTableProps): ReactNode {
  const [headings, rows] = textsOf(table);
  const figure = (place: number): object => ({ 'data-figure': table.columns[place]?.unit });
  return (
    <Table aria-label={label}>
      <thead>
        <tr>
          {headings.map((heading, place) => (
            <th key={heading} {...figure(place)}>
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, rowPlace) => (
          <tr key={row.join('\n')}>
            {row.map((text, place) => (
              <td key={headings[place]} {...figure(place)}>
                {place === 0 && onPick ? <LinkButton onClick={() => onPick(rowPlace)}>{text}</LinkButton> : text}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
