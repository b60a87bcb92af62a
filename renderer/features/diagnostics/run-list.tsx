import type { ReactNode } from 'react';
import type { RunRow } from '../../../core/contract/api/diagnostics.ts';
import type { Selection } from '../../app/selection.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { matching } from '../../ui/grid/list-source.ts';
import { runColumns } from './columns.tsx';

interface RunListProps {
  of: { test?: string; state?: string | undefined };
  selection: Selection<RunRow>;
}

export function RunList({ of, selection }: RunListProps): ReactNode {
  return (
    <ListGrid
      label="Test Runs"
      method="diagnostics.runs"
      input={{ filters: matching(of) }}
      columns={runColumns}
      selection={selection}
    />
  );
}
