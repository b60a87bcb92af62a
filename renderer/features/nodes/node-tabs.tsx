import Alert from '@mui/material/Alert';
import LinearProgress from '@mui/material/LinearProgress';
import Link from '@mui/material/Link';
import type { ComponentType, ReactNode } from 'react';
import type { NodeDetail } from '../../../core/contract/api/nodes.ts';
import { useApi } from '../../api/queries.ts';
import { useMay } from '../../app/console-context.ts';
import { useSelection } from '../../app/selection.ts';
import { Code, Facts, PlainTable } from '../../ui/facts.tsx';
import { bytesText, megabyte, numberText, timeText } from '../../ui/format.ts';
import { Row, Sheet } from '../../ui/layout.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { openJob } from '../jobs/open.ts';
import { OperationList } from '../operations/operation-list.tsx';
import { operationSubject } from '../operations/subject.ts';
import { metrics } from './metrics.ts';

function Health({ node }: { node: NodeDetail }): ReactNode {
  return (
    <Sheet>
      {node.healthMessage && (
        <Alert severity={node.health === 'Error' ? 'error' : 'warning'}>{node.healthMessage}</Alert>
      )}
      <Facts
        of={{
          State: <Status state={node.state} />,
          Health: <Status state={node.health} />,
          Connection: node.reachable ? 'Connected' : <Status state="Unreachable" />,
          'Cores in use': `${node.coresInUse} of ${node.cores}`,
          'Hardware discovered': timeText(node.discoveryTime) || 'Not yet',
        }}
      />
    </Sheet>
  );
}

function Properties({ node }: { node: NodeDetail }): ReactNode {
  return (
    <Sheet>
      <Facts
        of={{
          Name: node.name,
          Template: node.template,
          Groups: node.groups.replaceAll(',', ', '),
          'Operating system': node.system,
          Processor: node.processor,
          Speed: node.cpuSpeedMhz > 0 && `${numberText(node.cpuSpeedMhz)} MHz`,
          Sockets: node.sockets,
          Cores: node.cores,
          Memory: bytesText(node.memoryMb, megabyte),
          Disk: bytesText(node.diskTotalMb, megabyte),
          GPUs: node.gpus.join('\n'),
          'Drover version': node.version,
        }}
      />
    </Sheet>
  );
}

function Metrics({ node }: { node: NodeDetail }): ReactNode {
  if (!node.reachable) return <Empty text="The node reports no metrics while it is not connected." />;
  const readings = Object.values(metrics).map(({ label, read }): [string, ReactNode] => {
    const reading = read(node);
    return [
      label,
      reading && (
        <Row key={label} sx={{ gap: 1.5 }}>
          <LinearProgress aria-label={label} variant="determinate" value={100 * reading.share} sx={{ width: 220 }} />
          {reading.text}
        </Row>
      ),
    ];
  });
  return (
    <Sheet>
      <Facts of={Object.fromEntries(readings)} />
    </Sheet>
  );
}

const coreStateNames = {
  Offline: 'Offline',
  Idle: 'Idle',
  JobScheduled: 'Held by the job',
  TaskScheduled: 'Dispatching',
  TaskRunning: 'Running',
};

function Cores({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useApi('nodes.cores', { names: [name] })}>
      {(cores) => (
        <Sheet>
          <PlainTable
            sx={{ tableLayout: 'fixed', td: { whiteSpace: 'nowrap', overflow: 'hidden', textOverflow: 'ellipsis' } }}
          >
            <thead>
              <tr>
                <th style={{ width: 60 }}>Core</th>
                <th style={{ width: 150 }}>State</th>
                <th style={{ width: 130 }}>Job and Task</th>
                <th>Command Line</th>
              </tr>
            </thead>
            <tbody>
              {cores.map(({ core, state, jobId, task, subtask, commandLine }) => (
                <tr key={core}>
                  <td>{core}</td>
                  <td>
                    <Status state={coreStateNames[state]} />
                  </td>
                  <td>
                    {jobId !== null && (
                      <Link component="button" onClick={() => openJob(jobId)}>
                        {[jobId, task, subtask].filter(Boolean).join('.')}
                      </Link>
                    )}
                  </td>
                  <td>
                    <Code>{commandLine}</Code>
                  </td>
                </tr>
              ))}
            </tbody>
          </PlainTable>
        </Sheet>
      )}
    </Loaded>
  );
}

function Operations({ name }: { name: string }): ReactNode {
  return <OperationList nodes={[name]} selection={useSelection(operationSubject)} />;
}

/** All about one node, in the detail pane and in its dialog. */
export function NodeTabs({ name }: { name: string }): ReactNode {
  const query = useApi('nodes.get', { name }, { keepPrevious: true });
  const mayReadLogs = useMay('administer');
  const loaded = (Page: ComponentType<{ node: NodeDetail }>): ReactNode => (
    <Loaded query={query}>{(node) => <Page node={node} />}</Loaded>
  );
  return (
    <Tabs
      label={`Node ${name}`}
      tabs={{
        Health: loaded(Health),
        Properties: loaded(Properties),
        Metrics: loaded(Metrics),
        Cores: <Cores name={name} />,
        Operations: mayReadLogs && <Operations name={name} />,
        'Provisioning Log': mayReadLogs && (
          <LogView
            label={`Provisioning Log of ${name}`}
            method="logs.read"
            input={{ log: { kind: 'provisioning', node: name } }}
          />
        ),
        'All Logs': mayReadLogs && (
          <LogView label={`All Logs of ${name}`} method="logs.read" input={{ log: { kind: 'node', node: name } }} />
        ),
      }}
    />
  );
}
