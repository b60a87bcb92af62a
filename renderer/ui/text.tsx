import Link from '@mui/material/Link';
import { styled } from '@mui/material/styles';
import Typography, { type TypographyProps } from '@mui/material/Typography';
import type { ReactNode } from 'react';
import { monospace } from './theme.ts';

/** Text that explains, or matters less. */
export function Muted(props: TypographyProps): ReactNode {
  return <Typography color="textSecondary" {...props} />;
}

/** Looks like a link, and opens something in the console. */
export function LinkButton({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <Link
      component="button"
      type="button"
      underline="hover"
      onClick={onClick}
      sx={{ font: 'inherit', textAlign: 'left', verticalAlign: 'baseline' }}
    >
      {children}
    </Link>
  );
}

export const Code = styled('code')({ fontFamily: monospace, fontSize: 12 });

/** Cut short where it does not fit, and never widens what it stands in. */
export const CodeLine = styled(Code)({
  display: 'block',
  contain: 'inline-size',
  overflow: 'hidden',
  textOverflow: 'ellipsis',
  whiteSpace: 'nowrap',
});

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
