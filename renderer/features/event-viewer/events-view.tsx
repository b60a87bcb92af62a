import type { ReactNode } from 'react';
import { useConsole } from '../../app/console-context.ts';
import type { ViewProps } from '../../app/feature.ts';
import { CommandButton } from '../../ui/action-buttons.tsx';
import { ViewFrame } from '../../ui/layout.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { Empty } from '../../ui/states.tsx';
import { channelOf, debugChannel } from './channels.ts';

export default function EventsView({ params }: ViewProps): ReactNode {
  const channel = channelOf(params);
  const logging = useConsole().parameters.SchedulerDebugLogEnabled;
  const isDebug = channel === debugChannel;
  const expectation = logging
    ? 'The log is on. Entries will appear when the scheduler next places a job.'
    : 'The log is off. Enabled, it records each placement decision and why it was made.';
  return (
    <ViewFrame
      title={channel}
      controls={isDebug && <CommandButton id={logging ? 'events.disable' : 'events.enable'} />}
    >
      <LogView
        label={channel.replace('/', ' ')}
        method="logs.read"
        input={{ log: { kind: 'events', channel } }}
        empty={isDebug && <Empty text={expectation} />}
      />
    </ViewFrame>
  );
}
