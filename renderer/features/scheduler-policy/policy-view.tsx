import type { ReactNode } from 'react';
import { clusterParameters, type ClusterParameters } from '../../../core/model/cluster-parameters.ts';
import { api } from '../../api/call.ts';
import { useConsole } from '../../app/console-context.ts';
import { Fields } from '../../ui/form/fields.tsx';
import { FormPage } from '../../ui/form/form-page.tsx';
import { useForm } from '../../ui/form/form.ts';
import { Section, ViewFrame } from '../../ui/layout.tsx';

type Name = keyof ClusterParameters;

const grouped: Record<string, Name[]> = {
  Scheduling: [
    'SchedulingMode',
    'PreemptionType',
    'PriorityBias',
    'AutomaticGrowthEnabled',
    'AutomaticShrinkEnabled',
    'BackfillLookAhead',
    'EnablePools',
    'LicenseTotals',
  ],
  Filters: [
    'SubmissionFilterProgram',
    'SubmissionFilterTimeout',
    'ActivationFilterProgram',
    'ActivationFilterTimeout',
    'ActivationFilterInterval',
    'DefaultHoldDuration',
  ],
  'Faults and stopping': [
    'HeartbeatInterval',
    'InactivityCount',
    'TaskLease',
    'TaskLeaseFreedAfter',
    'TaskRetryCount',
    'TaskCancelGracePeriod',
    'NodeReleaseTaskTimeout',
  ],
  'What is kept': ['TaskOutputLimit', 'TtlCompletedJobs', 'AllocationHistoryTtl', 'DataExtensibilityTtl'],
};

/** A newly declared parameter shows under General. */
const sections = {
  ...grouped,
  General: (Object.keys(clusterParameters) as Name[]).filter((name) => !Object.values(grouped).flat().includes(name)),
};

export default function PolicyView(): ReactNode {
  const form = useForm(clusterParameters, { base: useConsole().parameters });
  return (
    <ViewFrame title="Scheduler Policy">
      <FormPage form={form} save={(changes) => api('cluster.setParameters', changes)}>
        {Object.entries(sections).map(([title, names]) => (
          <Section key={title} title={title}>
            <Fields form={form} names={names} />
          </Section>
        ))}
      </FormPage>
    </ViewFrame>
  );
}
