import Box from '@mui/material/Box';
import OutlinedInput from '@mui/material/OutlinedInput';
import Typography from '@mui/material/Typography';
import { useState, type ReactNode } from 'react';
import { readRate } from '../../../core/formats/rate.ts';
import { api } from '../../api/call.ts';
import { useApi } from '../../api/queries.ts';
import { PlainTable } from '../../ui/facts.tsx';
import { FormDialog } from '../../ui/form/form-dialog.tsx';

export default function RatesDialog(): ReactNode {
  const { data: groups = [] } = useApi('groups.list', {});
  const { data: rates = {} } = useApi('reports.rates', {});
  const [typed, setTyped] = useState<Record<string, string>>({});
  const shown = new Map(Object.entries({ ...rates, ...typed }));
  const save = (): Promise<void> =>
    api(
      'reports.setRates',
      Object.fromEntries(Object.entries(typed).map(([group, text]) => [group, readRate(group, text)])),
    );

  return (
    <FormDialog title="Charge-Back Rates" submitLabel="Save" onSubmit={save}>
      <Box sx={{ px: 2, pb: 2, overflow: 'auto' }}>
        <Typography sx={{ color: 'text.secondary', mb: 1 }}>
          Rates hold from the beginning of today, and never change an earlier day. A node in several groups takes the
          rate of a custom group before that of a built-in one, and then the highest.
        </Typography>
        <PlainTable>
          <thead>
            <tr>
              <th>Node group</th>
              <th>Nodes</th>
              <th style={{ width: 150 }}>Price of a core-hour</th>
            </tr>
          </thead>
          <tbody>
            {groups.map(({ name, nodes }) => (
              <tr key={name}>
                <td>{name}</td>
                <td>{nodes.length}</td>
                <td>
                  <OutlinedInput
                    size="small"
                    placeholder="None"
                    inputProps={{ 'aria-label': `Rate of ${name}`, inputMode: 'decimal' }}
                    value={shown.get(name) ?? ''}
                    onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </PlainTable>
      </Box>
    </FormDialog>
  );
}
