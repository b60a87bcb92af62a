import type { ReactNode } from 'react';
import type { Subject } from '../app/actions.ts';
import { ActionButtons } from './action-buttons.tsx';
import { Dialog, type DialogProps } from './dialog.tsx';
import { Status } from './status.tsx';

interface RowDialogProps<Row> extends Pick<DialogProps, 'title' | 'size' | 'children'> {
  subject: Subject<Row>;
  /** Both are unset until the head has answered. */
  row: Row | undefined;
  state: string | undefined;
}

/** About one job, node or the like, with its state and its actions beside the title. */
export function RowDialog<Row>({ subject, row, state, size = 'large', ...rest }: RowDialogProps<Row>): ReactNode {
  return (
    <Dialog
      {...rest}
      size={size}
      badge={state && <Status state={state} />}
      controls={row && <ActionButtons subject={subject} row={row} />}
    />
  );
}
