import Box from '@mui/material/Box';
import LinearProgress from '@mui/material/LinearProgress';
import { styled, type Palette } from '@mui/material/styles';
import type { ReactNode } from 'react';
import { Row } from './layout.tsx';

export type Tone = 'neutral' | 'primary' | 'success' | 'warning' | 'error';

/** One colour for a word, wherever it stands. Words not named here are neutral. */
const wordsOf: Partial<Record<Tone, string[]>> = {
  primary: ['Running', 'Dispatching', 'Finishing', 'Provisioning', 'Starting', 'Transitional', 'Executing'],
  success: ['Finished', 'Online', 'OK', 'Committed', 'Success', 'Complete', 'Active'],
  warning: [
    'Queued',
    'Pending',
    'Ending',
    'Requeued',
    'Canceling',
    'Draining',
    'Warning',
    'Unapproved',
    'Disconnected',
    'Held',
  ],
  error: ['Failed', 'Error', 'FailedToExecute', 'Failure', 'FailedToRun', 'Unreachable', 'Incompatible', 'Expired'],
};

export function toneOf(state: string): Tone {
  return (Object.keys(wordsOf) as Tone[]).find((tone) => wordsOf[tone]?.includes(state)) ?? 'neutral';
}

export function colorOf(palette: Palette, tone: Tone): string {
  return tone === 'neutral' ? palette.text.secondary : palette[tone].main;
}

const Dot = styled('span')<{ tone: Tone }>(({ theme, tone }) => ({
  display: 'inline-block',
  width: 8,
  height: 8,
  marginRight: 7,
  borderRadius: '50%',
  border: `1.5px solid ${colorOf(theme.palette, tone)}`,
  background: tone === 'neutral' ? 'none' : colorOf(theme.palette, tone),
}));

/** A state's name after a dot in its colour. `children` stand in for the name. */
export function Status({ state, children = state }: { state: string; children?: ReactNode }): ReactNode {
  return (
    <span style={{ whiteSpace: 'nowrap' }}>
      <Dot tone={toneOf(state)} />
      {children}
    </span>
  );
}

export function Meter({
  label,
  percent,
  tone = 'primary',
}: {
  label: string;
  percent: number;
  tone?: Tone;
}): ReactNode {
  return (
    <Row sx={{ height: '100%' }}>
      <LinearProgress
        aria-label={label}
        variant="determinate"
        value={Math.min(100, percent)}
        sx={{ flex: 1, '& .MuiLinearProgress-bar': { bgcolor: ({ palette }) => colorOf(palette, tone) } }}
      />
      <Box sx={{ width: 36, textAlign: 'right', fontVariantNumeric: 'tabular-nums' }}>{Math.floor(percent)}%</Box>
    </Row>
  );
}
