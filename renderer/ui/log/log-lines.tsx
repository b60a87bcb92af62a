import { styled } from '@mui/material/styles';
import { memo, type ReactNode } from 'react';
import type { LogEntry } from '../../../core/model/log-entry.ts';
import { timeText } from '../format.ts';

export function preciseTimeText(time: number): string {
  return `${timeText(time)}.${String(Math.floor(time) % 1000).padStart(3, '0')}`;
}

const Table = styled('table')(({ theme: { palette } }) => ({
  width: '100%',
  borderCollapse: 'collapse',
  margin: '4px 0',
  fontSize: 12.5,
  td: { padding: '2px 0 2px 12px', verticalAlign: 'top', whiteSpace: 'nowrap', color: palette.text.secondary },
  'td:first-of-type': { fontVariantNumeric: 'tabular-nums' },
  'td:last-of-type': {
    width: '100%',
    paddingRight: 12,
    whiteSpace: 'pre-wrap',
    overflowWrap: 'anywhere',
    color: palette.text.primary,
  },
  // In a narrow pane the message needs the source's room.
  '@container (width < 700px)': { 'td:nth-of-type(3)': { display: 'none' } },
  'tr:hover': { background: palette.action.hover },
  '.Error td:nth-of-type(2)': { color: palette.error.main, fontWeight: 600 },
  '.Warning td:nth-of-type(2)': { color: palette.warning.main, fontWeight: 600 },
}));

const Line = memo(
  function Line({ entry }: { entry: LogEntry }): ReactNode {
    return (
      <tr className={entry.level}>
        <td>{preciseTimeText(entry.time)}</td>
        <td>{entry.level}</td>
        <td>{entry.source}</td>
        <td>{entry.message}</td>
      </tr>
    );
  },
  (before, after) => before.entry.id === after.entry.id && before.entry.time === after.entry.time,
);

export function LogLines({ entries }: { entries: LogEntry[] }): ReactNode {
  return (
    <Table>
      <tbody>
        {entries.map((entry) => (
          <Line key={entry.id} entry={entry} />
        ))}
      </tbody>
    </Table>
  );
}
