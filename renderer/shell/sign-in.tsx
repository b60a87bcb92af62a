import Button from '@mui/material/Button';
import Paper from '@mui/material/Paper';
import type { ReactNode } from 'react';
import { signIn } from '../api/call.ts';
import { Fields } from '../ui/form/fields.tsx';
import { useForm, valuesOf } from '../ui/form/form.ts';
import { FormFrame, useSubmission } from '../ui/form/submission.tsx';
import { Fill, Sheet } from '../ui/layout.tsx';
import { credentials, Heading } from '../ui/sign-in-parts.tsx';

/** What a browser gets at the head's TLS address. */
export function SignIn(): ReactNode {
  const form = useForm(credentials);
  const submission = useSubmission();

  function submit(): Promise<void> {
    const { name, password } = valuesOf(form, ['name']);
    return signIn(name, password);
  }

  const button = (
    <Button type="submit" variant="contained" loading={submission.busy}>
      Sign In
    </Button>
  );
  return (
    <Fill
      as="main"
      sx={{ height: '100vh', alignItems: 'center', justifyContent: 'center', bgcolor: 'background.chrome' }}
    >
      <Paper variant="outlined" sx={{ width: 420, maxWidth: '94vw', '--label-width': '84px' }}>
        <FormFrame submission={submission} onSubmit={submit} buttons={button} takesFocus>
          <Sheet>
            <Heading>Sign in to {location.hostname}</Heading>
            <Fields form={form} />
          </Sheet>
        </FormFrame>
      </Paper>
    </Fill>
  );
}
