import type { ReactNode } from 'react';
import type { ResultRow } from '../../../core/contract/api/diagnostics.ts';
import { ActionButtons } from '../../ui/action-buttons.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Status } from '../../ui/status.tsx';
import { ResultSheet } from './result-sheet.tsx';
import { resultSubject } from './subjects.ts';

export default function ResultDialog({ result }: { result: ResultRow }): ReactNode {
  return (
    <Dialog
      title={`${result.name} on ${result.node}`}
      size="medium"
      badge={<Status state={result.result} />}
      controls={<ActionButtons subject={resultSubject} row={result} />}
    >
      <ResultSheet result={result} />
    </Dialog>
  );
}
