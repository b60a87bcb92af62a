import { styled } from '@mui/material/styles';
import type { CSSProperties, ReactNode } from 'react';

/** For a few rows that come whole. Lists that the head pages use `ListGrid`. */
export const PlainTable = styled('table')(({ theme }) => ({
  width: '100%',
  borderCollapse: 'collapse',
  fontVariantNumeric: 'tabular-nums',
  'th, td': { padding: '5px 16px 5px 0', textAlign: 'left', borderBottom: `1px solid ${theme.palette.divider}` },
  th: { color: theme.palette.text.secondary, fontSize: 12, fontWeight: 600, whiteSpace: 'nowrap' },
}));

interface TableProps {
  rows: Record<string, ReactNode>[];
  /** The headings of the columns that wrap. Unset, the last one does, and takes all the room that is left. */
  wrapping?: string[];
}

/** A `PlainTable` whose headings are the rows' keys. With no rows, nothing. */
export function Table({ rows, wrapping }: TableProps): ReactNode {
  if (!rows[0]) return null;
  const headings = Object.keys(rows[0]);
  function styleOf(heading: string): CSSProperties {
    if (wrapping?.includes(heading)) return { overflowWrap: 'anywhere' };
    return !wrapping && heading === headings.at(-1)
      ? { overflowWrap: 'anywhere', width: '100%' }
      : { whiteSpace: 'nowrap' };
  }
  return (
    <PlainTable>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {Object.entries(row).map(([heading, cell]) => (
              <td key={heading} style={styleOf(heading)}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </PlainTable>
  );
}
