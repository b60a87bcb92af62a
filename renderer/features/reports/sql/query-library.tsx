import Box from '@mui/material/Box';
import ListItemButton from '@mui/material/ListItemButton';
import OutlinedInput from '@mui/material/OutlinedInput';
import Typography from '@mui/material/Typography';
import { useState, type ReactNode } from 'react';
import type { SavedQuery } from '../../../../core/contract/api/sql.ts';
import { nameKey } from '../../../../core/model/node.ts';
import { api } from '../../../api/call.ts';
import { useApi } from '../../../api/queries.ts';
import { FormDialog } from '../../../ui/form/form-dialog.tsx';
import { Section } from '../../../ui/layout.tsx';

/** The saved queries, and a first query for each view. */
export function QueryLibrary({ current, onPick }: { current: string; onPick: (query: SavedQuery) => void }): ReactNode {
  const { data: saved = [] } = useApi('sql.saved', {});
  const { data: views = [] } = useApi('sql.views', {});
  const item = (label: string, query: SavedQuery): ReactNode => (
    <ListItemButton
      key={label}
      selected={label === current}
      onClick={() => onPick(query)}
      sx={{ mx: -1, px: 1, py: 0.5, borderRadius: 1 }}
    >
      <Typography noWrap>{label}</Typography>
    </ListItemButton>
  );
  return (
    <Box
      sx={{
        width: 228,
        flexShrink: 0,
        p: 1.5,
        overflow: 'auto',
        borderLeft: 1,
        borderColor: 'divider',
        '& section': { mb: 2 },
      }}
    >
      <Section title="Saved queries">
        {saved.map((query) => item(query.name, query))}
        {saved.length === 0 && <Typography sx={{ color: 'text.secondary' }}>None yet.</Typography>}
      </Section>
      <Section title="Views">
        {views.map(({ name, columns }) =>
          item(name, { name: '', sql: `SELECT ${columns.join(', ')}\nFROM ${name}\nLIMIT 100` }),
        )}
      </Section>
    </Box>
  );
}

export function SaveQueryDialog({ query, onSaved }: { query: SavedQuery; onSaved: (name: string) => void }): ReactNode {
  const [typed, setTyped] = useState(query.name);
  const name = typed.trim();
  const { data: saved = [] } = useApi('sql.saved', {});
  const taken = saved.some((other) => nameKey(other.name) === nameKey(name));
  async function save(): Promise<void> {
    await api('sql.save', { name, sql: query.sql });
    onSaved(name);
  }
  return (
    <FormDialog title="Save Query" submitLabel={taken ? 'Replace' : 'Save'} onSubmit={save}>
      <Box data-field sx={{ px: 2, pt: 0.5, pb: 2 }}>
        <OutlinedInput
          size="small"
          fullWidth
          placeholder="Name"
          inputProps={{ 'aria-label': 'Name', maxLength: 128 }}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Box>
    </FormDialog>
  );
}
