import Alert, { type AlertColor } from '@mui/material/Alert';
import type { ReactNode } from 'react';

interface NoticeProps {
  severity?: AlertColor;
  buttons?: ReactNode;
  children: ReactNode;
}

const look = { '.MuiAlert-action': { py: 0, flexShrink: 0 }, '.MuiButton-root': { color: 'inherit', fontWeight: 600 } };

/** Trouble with the whole cluster, across the window. */
export function Banner({ buttons, children }: Omit<NoticeProps, 'severity'>): ReactNode {
  return (
    <Alert severity="warning" square action={buttons} sx={{ ...look, flexShrink: 0 }}>
      {children}
    </Alert>
  );
}

/** How things stand, above the form or list that changes them. */
export function Notice({ severity = 'info', buttons, children }: NoticeProps): ReactNode {
  return (
    <Alert role="status" severity={severity} action={buttons} sx={{ ...look, maxWidth: 740 }}>
      {children}
    </Alert>
  );
}
