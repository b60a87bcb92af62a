import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { ActionButtons } from '../../ui/action-buttons.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Status } from '../../ui/status.tsx';
import { NodeTabs } from './node-tabs.tsx';
import { nodeSubject } from './subject.ts';

export default function NodeDialog({ name }: { name: string }): ReactNode {
  const node = useApi('nodes.get', { name }).data;
  return (
    <Dialog
      title={`Node ${name}`}
      size="large"
      badge={node && <Status state={node.state} />}
      controls={node && <ActionButtons subject={nodeSubject} row={node} />}
    >
      <NodeTabs name={name} />
    </Dialog>
  );
}
