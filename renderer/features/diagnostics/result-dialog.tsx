import type { ReactNode } from 'react';
import type { ResultRow } from '../../../core/contract/api/diagnostics.ts';
import { RowDialog } from '../../ui/row-dialog.tsx';
import { ResultSheet } from './result-sheet.tsx';
import { resultSubject } from './subjects.ts';

export default function ResultDialog({ result }: { result: ResultRow }): ReactNode {
  return (
    <RowDialog
      title={`${result.name} on ${result.node}`}
      size="medium"
      subject={resultSubject}
      row={result}
      state={result.result}
    >
      <ResultSheet result={result} />
    </RowDialog>
  );
}
