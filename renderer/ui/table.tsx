import { styled } from '@mui/material/styles';
import type { ReactNode } from 'react';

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
  /** The heading of the one column that wraps. Unset, the last. */
  wrapping?: string;
}

/** A `PlainTable` whose headings are the rows' keys. With no rows, nothing. */
export function Table({ rows, wrapping }: TableProps): ReactNode {
  if (!rows[0]) return null;
  const headings = Object.keys(rows[0]);
  const wraps = wrapping ?? headings.at(-1);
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
              <td key={heading} style={heading === wraps ? { overflowWrap: 'anywhere' } : { whiteSpace: 'nowrap' }}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </PlainTable>
  );
}
