import type { ReactNode } from 'react';
import type { GroupRow } from '../../../core/contract/api/groups.ts';
import { plain, text } from '../../../core/model/property.ts';
import { api } from '../../api/call.ts';
import { goTo } from '../../app/navigation.ts';
import { Fields } from '../../ui/form/fields.tsx';
import { FormDialog } from '../../ui/form/form-dialog.tsx';
import { useForm, valuesOf } from '../../ui/form/form.ts';
import { Sheet } from '../../ui/layout.tsx';

const properties = {
  name: text(64, '', { label: 'Name', help: 'Jobs and job templates ask for the group by this name.' }),
  description: text(1000, '', { label: 'Description', help: '' }),
  nodes: plain('names', [], { label: 'Nodes', help: 'Or select nodes in the list later, and choose Groups.' }),
};

export default function GroupEditor({ group }: { group: GroupRow | undefined }): ReactNode {
  const form = useForm(properties, { base: group });

  async function save(): Promise<void> {
    const { name, description, nodes } = valuesOf(form, ['name']);
    if (group) {
      const remove = group.nodes.filter((member) => !nodes.includes(member));
      await api('groups.changeMembers', { name: group.name, add: nodes, remove });
      await api('groups.modify', { name: group.name, newName: name, description });
    } else await api('groups.create', { name, description, nodes });
    goTo({ view: 'nodes', params: { group: name } });
  }

  return (
    <FormDialog title={group ? `Group ${group.name}` : 'New Group'} size="medium" submitLabel="Save" onSubmit={save}>
      <Sheet>
        <Fields form={form} />
      </Sheet>
    </FormDialog>
  );
}
