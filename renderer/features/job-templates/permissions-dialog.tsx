import { useState, type ReactNode } from 'react';
import { everyone, type JobTemplate, type TemplateRight } from '../../../core/model/job-template.ts';
import { roles } from '../../../core/model/roles.ts';
import { api } from '../../api/call.ts';
import { useApi } from '../../api/queries.ts';
import { useMay } from '../../app/console-context.ts';
import { Adder } from '../../ui/adder.tsx';
import { Choice } from '../../ui/controls.tsx';
import { FormDialog } from '../../ui/form/form-dialog.tsx';
import { Sheet } from '../../ui/layout.tsx';
import { Muted } from '../../ui/text.tsx';
import { PermissionTable, rightNames, verdictIn, verdicts, type Verdict } from './permissions.tsx';

interface Change {
  who: string;
  right: TemplateRight;
  verdict: Verdict;
}

const grants: Record<Verdict, boolean | null> = { Allow: true, Deny: false, 'Not set': null };

export default function PermissionsDialog({ template: { name, permissions } }: { template: JobTemplate }): ReactNode {
  const [names, setNames] = useState([everyone, ...permissions.map(({ who }) => who)]);
  const [changes, setChanges] = useState<Record<string, Change>>({});
  const administers = useMay('administer');
  const users = useApi('users.list', {}, { enabled: administers }).data ?? [];

  async function save(): Promise<void> {
    // Last, since it may take away the caller's right to make the other changes.
    const isLast = ({ right, verdict }: Change): number => Number(right === 'ChangePermissions' && verdict !== 'Allow');
    for (const { who, right, verdict } of Object.values(changes).toSorted((a, b) => isLast(a) - isLast(b)))
      await api('templates.permit', { name, who, rights: [right], granted: grants[verdict] });
  }

  function cell(who: string, right: TemplateRight): ReactNode {
    const label = `${who}: ${rightNames[right]}`;
    return (
      <Choice
        label={label}
        options={verdicts}
        value={changes[label]?.verdict ?? verdictIn(permissions, who, right)}
        onChange={(verdict) => setChanges({ ...changes, [label]: { who, right, verdict } })}
        sx={{ width: 100 }}
      />
    );
  }

  return (
    <FormDialog title={`Permissions of ${name}`} size="medium" submitLabel="Save" onSubmit={save}>
      <Sheet>
        <Muted>
          A user's own entry outranks their role's, which outranks Everyone's. Administrators can always manage a
          template.
        </Muted>
        <PermissionTable names={names} cell={cell} />
        <Adder
          label="Add a user or role"
          options={[...roles, ...users.map((user) => user.name)].filter((who) => !names.includes(who))}
          takesAny={!administers}
          onAdd={(who) => setNames([...names, who])}
        />
      </Sheet>
    </FormDialog>
  );
}
