import Button from '@mui/material/Button';
import Paper from '@mui/material/Paper';
import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import { secret, text } from '../../core/model/property.ts';
import { signIn } from '../api/call.ts';
import { Fields } from '../ui/form/fields.tsx';
import { useForm, valuesOf } from '../ui/form/form.ts';
import { FormFrame, useSubmission } from '../ui/form/submission.tsx';
import { Fill, Row, Sheet } from '../ui/layout.tsx';

export const credentials = {
  name: text(256, '', { label: 'User name', help: '' }),
  password: secret({ label: 'Password', help: '' }),
};

export function Heading({ children }: { children: ReactNode }): ReactNode {
  return (
    <Row sx={{ gap: 1.25 }}>
      <img src="/icon.svg" alt="" width={28} height={28} />
      <Typography variant="h1" noWrap>
        {children}
      </Typography>
    </Row>
  );
}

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
