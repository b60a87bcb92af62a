import { styled } from '@mui/material/styles';
import { Fragment, type ReactNode } from 'react';
import { monospace } from './theme.ts';

const List = styled('dl')(({ theme }) => ({
  display: 'grid',
  gridTemplateColumns: '170px minmax(0, 1fr)',
  gap: '5px 16px',
  margin: 0,
  dt: { color: theme.palette.text.secondary },
  dd: { margin: 0, overflowWrap: 'anywhere', whiteSpace: 'pre-wrap' },
}));

/** Names and values. Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <List>
      {Object.entries(of)
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </List>
  );
}

export const Code = styled('code')({ fontFamily: monospace, fontSize: 12 });

export const CodeBlock = styled('pre')(({ theme: { palette } }) => ({
  margin: 0,
  padding: '6px 10px',
  overflow: 'auto',
  border: `1px solid ${palette.divider}`,
  borderRadius: 6,
  background: palette.background.default,
  font: `12px/18px ${monospace}`,
  whiteSpace: 'pre-wrap',
  overflowWrap: 'anywhere',
}));

/** For a few rows that come whole. Lists that the head pages use `ListGrid`. */
export const PlainTable = styled('table')(({ theme }) => ({
  width: '100%',
  borderCollapse: 'collapse',
  fontVariantNumeric: 'tabular-nums',
  'th, td': { padding: '5px 16px 5px 0', textAlign: 'left', borderBottom: `1px solid ${theme.palette.divider}` },
  th: { color: theme.palette.text.secondary, fontSize: 12, fontWeight: 600, whiteSpace: 'nowrap' },
}));

/** A `PlainTable` whose headings are the rows' keys. Only the last column wraps. With no rows, nothing. */
export function Table({ rows }: { rows: Record<string, ReactNode>[] }): ReactNode {
  if (!rows[0]) return null;
  return (
    <PlainTable
      sx={{ 'td:not(:last-of-type)': { whiteSpace: 'nowrap' }, 'td:last-of-type': { overflowWrap: 'anywhere' } }}
    >
      <thead>
        <tr>
          {Object.keys(rows[0]).map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {Object.entries(row).map(([heading, cell]) => (
              <td key={heading}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </PlainTable>
  );
}
