import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { RowDialog } from '../../ui/row-dialog.tsx';
import { NodeTabs } from './node-tabs.tsx';
import { nodeSubject } from './subject.ts';

export default function NodeDialog({ name }: { name: string }): ReactNode {
  const node = useApi('nodes.get', { name }).data;
  return (
    <RowDialog
      title={`Node ${name}`}

      subject={nodeSubject}
      row={node}
      state={node?.state}
    >
      <NodeTabs name={name} />
    </RowDialog>
  );
}
