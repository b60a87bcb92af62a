import type { Family } from '../../command.ts';
import { add, create, exportTemplate, remove, set, unset } from './edit.ts';
import { deny, grant, revoke } from './permissions.ts';
import { items, list, view } from './view.ts';

export const jobtemplate: Family = {
  summary: 'Keep the templates that give jobs their defaults and limits.',
  commands: {
    list,
    view,
    items,
    new: create,
    add,
    export: exportTemplate,
    set,
    unset,
    delete: remove,
    grant,
    deny,
    remove: revoke,
  },
  aliases: { import: 'add' },
};
