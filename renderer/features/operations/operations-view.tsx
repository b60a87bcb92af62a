import type { ReactNode } from 'react';
import { listed } from '../../../core/model/wording.ts';
import type { ViewProps } from '../../app/feature.ts';
import { useSelection } from '../../app/selection.ts';
import { ViewFrame } from '../../ui/layout.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { ListAndDetail } from '../../ui/split.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { nodesIn } from '../nodes/subject.ts';
import { OperationList } from './operation-list.tsx';
import { operationSubject } from './subject.ts';

export default function OperationsView({ params }: ViewProps): ReactNode {
  const selection = useSelection(operationSubject);
  const { only } = selection;
  const nodes = nodesIn(params);
  const { state, named } = params;
  const ids = params['ids']?.split(',');
  const tabs = {
    'This Operation': only !== undefined && (
      <LogView label={`Operation ${only.id}`} method="logs.read" input={{ log: { kind: 'operation', id: only.id } }} />
    ),
    'Operations Log': (
      <LogView label="Operations Log" method="logs.read" input={{ log: { kind: 'operations', nodes } }} />
    ),
  };
  return (
    <ViewFrame
      title={[nodes ? `Operations on ${listed(nodes, 3)}` : 'Operations', state, named, ids && listed(ids, 3)]}
    >
      <ListAndDetail
        list={<OperationList {...{ nodes, state, ids, named, selection }} />}
        detail={<Tabs label="Logs" tabs={tabs} />}
      />
    </ViewFrame>
  );
}
