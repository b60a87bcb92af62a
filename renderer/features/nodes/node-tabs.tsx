import Link from '@mui/material/Link';
import { type ComponentType, type ReactNode } from 'react';
import type { NodeDetail } from '../../../core/contract/api/nodes.ts';
import { useApi } from '../../api/queries.ts';
import { useMay } from '../../app/console-context.ts';
import { useSelection } from '../../app/selection.ts';
import { deferred } from '../../ui/deferred.tsx';
import { Code, Facts, PlainTable } from '../../ui/facts.tsx';
import { bytesText, megabyte, numberText } from '../../ui/format.ts';
import { Sheet } from '../../ui/layout.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { openJob } from '../jobs/open.ts';
import { FileLogs } from '../node-logs/file-logs.tsx';
import { OperationList } from '../operations/operation-list.tsx';
import { operationSubject } from '../operations/subject.ts';
import { NodeHealth } from './node-health.tsx';

const NodeMetrics = deferred(() => import('./node-metrics.tsx'));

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
        Health: loaded(NodeHealth),
        Properties: loaded(Properties),
        Metrics: loaded(NodeMetrics),
        Cores: <Cores name={name} />,
        Operations: mayReadLogs && <Operations name={name} />,
        'Provisioning Log': mayReadLogs && (
          <LogView
            label={`Provisioning Log of ${name}`}
            method="logs.read"
            input={{ log: { kind: 'provisioning', node: name } }}
          />
        ),
        'Service Logs': mayReadLogs && <FileLogs node={name} />,
        'All Logs': mayReadLogs && (
          <LogView
            label={`All Logs of ${name}`}
            method="logs.read"
            input={{ log: { kind: 'node', node: name } }}
            fromFiles
          />
        ),
      }}
    />
  );
}
