import Autocomplete from '@mui/material/Autocomplete';
import TextField from '@mui/material/TextField';
import { useState, type ReactNode } from 'react';
import { create } from 'zustand';
import { useApi } from '../../api/queries.ts';
import type { ViewProps } from '../../app/feature.ts';
import { useSettled } from '../../ui/hooks.ts';
import { ViewFrame } from '../../ui/layout.tsx';
import { Loading } from '../../ui/states.tsx';
import { namesOf } from '../nodes/subject.ts';
import { FileLogs, SetupLog } from './file-logs.tsx';

/** It holds from one log to the other. Until one is picked, the head node. */
const usePickedNode = create<string | null>(() => null);

function NodePicker({ node }: { node: string }): ReactNode {
  const [typed, setTyped] = useState('');
  const filters = [{ column: 'name', operator: 'contains' as const, value: useSettled(typed) }];
  const { data } = useApi('nodes.list', { filters }, { keepPrevious: true });
  return (
    <Autocomplete
      size="small"
      disableClearable
      autoHighlight
      options={namesOf(data?.rows ?? [])}
      value={node}
      onChange={(_event, name) => usePickedNode.setState(name)}
      onInputChange={(_event, text, reason) => setTyped(reason === 'input' ? text : '')}
      renderInput={({ slotProps, ...field }) => (
        <TextField
          {...field}
          slotProps={{ ...slotProps, htmlInput: { ...slotProps.htmlInput, 'aria-label': 'Node' } }}
        />
      )}
      sx={{ width: 200, '&& .MuiInputBase-root': { py: 0.25 } }}
    />
  );
}

export default function NodeLogsView({ params }: ViewProps): ReactNode {
  const head = useApi('nodes.list', { group: 'HeadNodes' }).data?.rows[0];
  const node = usePickedNode() ?? head?.name;
  if (node === undefined) return <Loading />;
  const isSetup = params['log'] === 'setup';
  return (
    <ViewFrame title={isSetup ? 'Setup Logs' : 'Service Logs'} controls={<NodePicker node={node} />}>
      {isSetup ? <SetupLog node={node} /> : <FileLogs node={node} />}
    </ViewFrame>
  );
}
