import type { ReactNode } from 'react';
import type { ViewProps } from '../../app/feature.ts';
import { useSelection } from '../../app/selection.ts';
import { ViewFrame } from '../../ui/layout.tsx';
import { ListAndDetail } from '../../ui/split.tsx';
import { RunList } from './run-list.tsx';
import { RunTabs } from './run-tabs.tsx';
import { runSubject } from './subjects.ts';

export default function RunsView({ params: { state } }: ViewProps): ReactNode {
  const selection = useSelection(runSubject);
  return (
    <ViewFrame title={['Test Runs', state]}>
      <ListAndDetail
        list={<RunList of={{ state }} selection={selection} />}
        detail={selection.only && <RunTabs run={selection.only} />}
        hint="Select one run to see each node's result."
      />
    </ViewFrame>
  );
}
