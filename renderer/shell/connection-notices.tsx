import LockOutlined from '@mui/icons-material/LockOutlined';
import Alert from '@mui/material/Alert';
import Button from '@mui/material/Button';
import type { ReactNode } from 'react';
import { useConnection } from '../api/connection.ts';
import { desktop, isRemote, reload } from '../app/desktop.ts';
import { Empty } from '../ui/states.tsx';
import { Code } from '../ui/text.tsx';
import { SignIn } from './sign-in.tsx';

export function ConnectionBanner(): ReactNode {
  if (useConnection() !== 'lost') return null;
  return (
    <Alert
      severity="warning"
      square
      action={
        desktop && (
          <Button color="inherit" onClick={reload}>
            {isRemote ? 'Connect Again' : 'Start the Head Node'}
          </Button>
        )
      }
      sx={{ '.MuiAlert-action': { p: 0 } }}
    >
      The head node does not answer, so what you see may be out of date. Reconnecting…
    </Alert>
  );
}

export function SignedOut(): ReactNode {
  if (isRemote && !desktop) return <SignIn />;
  const inBrowser = (
    <>
      A console address works once, in one tab. Run <Code>drover console</Code> on the head node for a new one.
    </>
  );
  return (
    <Empty icon={LockOutlined} title="You are not signed in" text={desktop ? 'The session has ended.' : inBrowser}>
      {desktop && (
        <Button variant="contained" onClick={reload}>
          Sign In Again
        </Button>
      )}
    </Empty>
  );
}
