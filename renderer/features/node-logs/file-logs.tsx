import Button from '@mui/material/Button';
import { useState, type ReactNode } from 'react';
import { fileLogSources, serviceLogNames, type FileLogName } from '../../../core/model/log-entry.ts';
import { useApi } from '../../api/queries.ts';
import { attempt } from '../../app/attempt.ts';
import { Choice } from '../../ui/controls.tsx';
import { Fill, Toolbar } from '../../ui/layout.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { Empty } from '../../ui/states.tsx';
import { Muted } from '../../ui/text.tsx';
import { editLogSettings } from './open.ts';
import { traceLevelNames } from './trace-levels.ts';

export function SetupLog({ node }: { node: string }): ReactNode {
  return (
    <LogView label={`Setup Log of ${node}`} method="logs.read" input={{ log: { kind: 'setup', node } }} fromFiles />
  );
}

/** The logs that one node keeps as files. */
export function FileLogs({ node }: { node: string }): ReactNode {
  const [source, setSource] = useState<FileLogName | ''>('');
  const settings = useApi('logs.settings', { node }).data;
  const summary = settings && `TraceLevel ${traceLevelNames[settings.traceLevel]}. In ${settings.folder}`;
  return (
    <Fill>
      <Toolbar sx={{ flexWrap: 'nowrap' }}>
        <Choice
          label="Log"
          options={['' as const, ...serviceLogNames, 'setup' as const]}
          textOf={(name) => (name ? fileLogSources[name] : 'All services')}
          value={source}
          onChange={setSource}
        />
        {settings && source !== 'setup' && (
          <>
            <Muted variant="caption" noWrap title={summary} sx={{ flex: 1, ml: 0.5 }}>
              {summary}
            </Muted>
            <Button onClick={() => void attempt(() => editLogSettings([node]))}>Change…</Button>
          </>
        )}
      </Toolbar>
      {source === 'setup' ? (
        <SetupLog node={node} />
      ) : (
        <LogView
          label={`Service Logs of ${node}`}
          method="logs.read"
          input={{ log: { kind: 'service', node, service: source || undefined } }}
          fromFiles
          empty={<Empty text="Nothing has been written. A higher TraceLevel writes more." />}
        />
      )}
    </Fill>
  );
}
