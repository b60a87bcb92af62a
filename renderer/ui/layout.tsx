import { styled } from '@mui/material/styles';
import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';

/** Takes the room that its parent has left, and stacks its children. */
export const Fill = styled('div')({ display: 'flex', flexDirection: 'column', flex: 1, minHeight: 0, minWidth: 0 });

export const Row = styled('div')({ display: 'flex', alignItems: 'center', gap: 8, minWidth: 0 });

export const Spacer = styled('div')({ flex: 1 });

/** The strip of controls above a list or a log. */
export const Toolbar = styled(Row)(({ theme }) => ({
  flexWrap: 'wrap',
  gap: 6,
  padding: '6px 12px',
  borderBottom: `1px solid ${theme.palette.divider}`,
}));

const Scrolling = styled('div')({
  display: 'grid',
  gridTemplateColumns: 'minmax(0, 1fr)',
  alignContent: 'start',
  gap: 20,
  flex: '1 1 auto',
  minHeight: 0,
  overflow: 'auto',
  padding: 16,
});

/** Padded content that scrolls, from the keyboard too. */
export function Sheet({ children }: { children: ReactNode }): ReactNode {
  return <Scrolling tabIndex={0}>{children}</Scrolling>;
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section>
      <Typography variant="h3" sx={{ mb: 1 }}>
        {title}
      </Typography>
      {children}
    </section>
  );
}

interface ViewFrameProps {
  /** A list leads from the view to what it is narrowed to. */
  title: string | (string | undefined)[];
  /** Beside the title, such as the switch between two kinds of list. */
  controls?: ReactNode;
  children: ReactNode;
}

/** The outermost element of every view. */
export function ViewFrame({ title, controls, children }: ViewFrameProps): ReactNode {
  return (
    <Fill>
      <Row sx={{ px: 1.5, height: 42, flexShrink: 0, borderBottom: 1, borderColor: 'divider' }}>
        <Typography variant="h1" noWrap sx={{ flex: 1 }}>
          {[title].flat().filter(Boolean).join(' › ')}
        </Typography>
        {controls}
      </Row>
      {children}
    </Fill>
  );
}
