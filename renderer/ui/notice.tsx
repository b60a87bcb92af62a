import Alert, { type AlertColor } from '@mui/material/Alert';
import type { ReactNode } from 'react';

interface NoticeProps {
  severity?: AlertColor;
  buttons?: ReactNode;
  children: ReactNode;
}

/** How things stand, above the form or list that changes them. */
export function Notice({ severity = 'info', buttons, children }: NoticeProps): ReactNode {
  return (
    <Alert
      role="status"
      severity={severity}
      action={buttons}
      sx={{
        maxWidth: 740,
        alignItems: 'center',
        overflowWrap: 'anywhere',
        '.MuiAlert-action': { py: 0, flexShrink: 0 },
        '.MuiButton-root': { color: 'inherit', fontWeight: 600 },
      }}
    >
      {children}
    </Alert>
  );
}
