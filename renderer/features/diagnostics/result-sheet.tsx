import Alert, { type AlertColor } from '@mui/material/Alert';
import type { ReactNode } from 'react';
import type { ResultRow } from '../../../core/contract/api/diagnostics.ts';
import type { TestResult } from '../../../core/model/diagnostics.ts';
import { groupBy } from '../../app/group-by.ts';
import { Facts } from '../../ui/facts.tsx';
import { timeText } from '../../ui/format.ts';
import { Sheet } from '../../ui/layout.tsx';

const severities: Partial<Record<TestResult, AlertColor>> = {
  Success: 'success',
  Warning: 'warning',
  Failure: 'error',
  FailedToRun: 'error',
};

export function ResultSheet({ result: { result, message, facts, time } }: { result: ResultRow }): ReactNode {
  const measured = [...groupBy(facts, ([label]) => label)].map(([label, values]): [string, string] => [
    label,
    values.map(([, value]) => value).join('\n'),
  ]);
  return (
    <Sheet>
      <Alert severity={severities[result] ?? 'info'}>{message || 'The node has no result yet.'}</Alert>
      <Facts of={{ ...Object.fromEntries(measured), 'Tested at': timeText(time) }} />
    </Sheet>
  );
}
