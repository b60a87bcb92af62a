import ScienceOutlined from '@mui/icons-material/ScienceOutlined';
import type { ReactNode } from 'react';
import { listed } from '../../../core/model/wording.ts';
import { useConsole } from '../../app/console-context.ts';
import type { ViewProps } from '../../app/feature.ts';
import type { Params } from '../../app/navigation.ts';
import { CommandButton } from '../../ui/action-buttons.tsx';
import { matching } from '../../ui/grid/list-source.ts';
import { ViewFrame } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { nodesIn } from '../nodes/subject.ts';
import { JobList } from './job-list.tsx';
import { countOf, stages } from './stages.ts';

function titleFor(params: Params): string | (string | undefined)[] {
  const nodes = nodesIn(params);
  if (nodes) return `Jobs Running on ${listed(nodes, 3)}`;
  if (params['type']) return 'Clusrun Commands';
  return [params['owner'] ? 'My Jobs' : 'All Jobs', params['stage'], params['template']];
}

function FirstSteps(): ReactNode {
  return (
    <Empty
      icon={ScienceOutlined}
      title="No jobs yet"
      text="See the cluster work: the log-analysis lab writes example web server logs, and counts the hits in each with one task per file."
    >
      <CommandButton id="jobs.runLab" variant="contained" />
      <CommandButton id="jobs.new" />
    </Empty>
  );
}

export default function JobsView({ params }: ViewProps): ReactNode {
  const { summary } = useConsole();
  const { stage = '', template, owner, type = 'Batch' } = params;
  const filters = matching({ type, template, state: stages[stage], owner: owner && summary.caller.name });
  return (
    <ViewFrame title={titleFor(params)}>
      {type === 'Batch' && countOf(summary.jobs) === 0 ? (
        <FirstSteps />
      ) : (
        <JobList filters={filters} nodes={nodesIn(params)} />
      )}
    </ViewFrame>
  );
}
