import ErrorOutlineOutlined from '@mui/icons-material/ErrorOutlineOutlined';
import Button from '@mui/material/Button';
import CircularProgress from '@mui/material/CircularProgress';
import Fade from '@mui/material/Fade';
import { styled } from '@mui/material/styles';
import Typography from '@mui/material/Typography';
import type { UseQueryResult } from '@tanstack/react-query';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../core/model/refusal.ts';
import type { Icon } from '../app/actions.ts';
import { reload } from '../app/desktop.ts';
import { Fill, Row } from './layout.tsx';
import { Muted } from './text.tsx';

const Centered = styled(Fill)({
  height: '100%',
  alignItems: 'center',
  justifyContent: 'center',
  gap: 6,
  padding: 16,
  textAlign: 'center',
  textWrap: 'balance',
});

/** Shows late, so that a quick answer does not flicker. */
export function Loading(): ReactNode {
  return (
    <Centered>
      <Fade in style={{ transitionDelay: '400ms' }}>
        <CircularProgress size={22} aria-label="Loading" />
      </Fade>
    </Centered>
  );
}

interface EmptyProps {
  icon?: Icon;
  title?: string;
  text?: ReactNode;
  /** Buttons for what to do about it. */
  children?: ReactNode;
}

export function Empty({ icon: Glyph, title, text, children }: EmptyProps): ReactNode {
  return (
    <Centered>
      {Glyph && <Glyph sx={{ fontSize: 32, color: 'text.secondary' }} />}
      {title && <Typography variant="h2">{title}</Typography>}
      {text && <Muted sx={{ maxWidth: 440 }}>{text}</Muted>}
      {children && <Row sx={{ mt: 1 }}>{children}</Row>}
    </Centered>
  );
}

export function Failure({ error, retry }: { error: unknown; retry: () => unknown }): ReactNode {
  return (
    <Empty icon={ErrorOutlineOutlined} text={<span role="alert">{messageOf(error)}</span>}>
      <Button variant="outlined" onClick={() => void retry()}>
        Try Again
      </Button>
    </Empty>
  );
}

/** While the head is away the last answer stays on show, under the banner that says so. */
export function failureOf({ error, data }: UseQueryResult): Error | null {
  return error && (data === undefined || !('code' in error && error.code === 'unavailable')) ? error : null;
}

/** Shows a query's answer, or that it is on its way, or why there is none. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const error = failureOf(query);
  if (error) return <Failure error={error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

/** Keeps a part that fails from taking the console with it. */
export class Boundary extends Component<{ children: ReactNode }, { error: unknown }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? <Failure error={this.state.error} retry={reload} /> : this.props.children;
  }
}
