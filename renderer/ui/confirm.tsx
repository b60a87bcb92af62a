import OutlinedInput from '@mui/material/OutlinedInput';
import Box from '@mui/material/Box';
import Typography from '@mui/material/Typography';
import { useState, type ReactNode } from 'react';
import { openDialog } from '../app/dialogs.ts';
import { FormDialog } from './form/form-dialog.tsx';
import { Ways } from './ways.tsx';

interface Question<Way extends string> {
  title: string;
  /** What will happen, and what will be lost. */
  consequence: string;
  /** The verb on the button. */
  confirmLabel: string;
  /** Ways to do it, the safest or most usual first. */
  ways?: Record<Way, string>;
  /** Asks for a reason too, of at most this length. */
  reasonLength?: number;
  run: (answer: { way: Way; reason: string }) => unknown;
}

function ConfirmDialog<Way extends string>({
  title,
  consequence,
  confirmLabel,
  ways,
  reasonLength,
  run,
}: Question<Way>): ReactNode {
  const [way, setWay] = useState(Object.keys(ways ?? {})[0] as Way);
  const [reason, setReason] = useState('');
  return (
    <FormDialog
      title={title}
      submitLabel={confirmLabel}
      cancelLabel="Go Back"
      destructive
      onSubmit={() => run({ way, reason })}
    >
      <Box sx={{ display: 'grid', gap: 1.5, px: 2, pt: 0.5, pb: 2, overflowWrap: 'anywhere' }}>
        <Typography>{consequence}</Typography>
        {ways && <Ways ways={ways} value={way} onChange={setWay} />}
        {reasonLength && (
          <OutlinedInput
            size="small"
            autoFocus
            placeholder="Reason (optional)"
            inputProps={{ 'aria-label': 'Reason', maxLength: reasonLength }}
            value={reason}
            onChange={(event) => setReason(event.target.value)}
          />
        )}
      </Box>
    </FormDialog>
  );
}

/** Asks before something that cannot be undone. What `run` throws shows in the dialog. */
export function confirm<Way extends string = never>(question: Question<Way>): void {
  openDialog(ConfirmDialog<Way>, question);
}
