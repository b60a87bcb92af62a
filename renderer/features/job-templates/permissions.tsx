import type { ReactNode } from 'react';
import { templateRights, type TemplatePermission, type TemplateRight } from '../../../core/model/job-template.ts';
import { Table } from '../../ui/table.tsx';

export const rightNames: Record<TemplateRight, string> = {
  SubmitJob: 'Submit Jobs',
  EditTemplate: 'Edit',
  Delete: 'Delete',
  ChangePermissions: 'Set Permissions',
};

export const verdicts = ['Not set', 'Allow', 'Deny'] as const;
export type Verdict = (typeof verdicts)[number];

export function verdictIn(permissions: TemplatePermission[], who: string, right: TemplateRight): Verdict {
  const entry = permissions.find((each) => each.who === who && each.right === right);
  return entry ? (entry.granted ? 'Allow' : 'Deny') : 'Not set';
}

interface PermissionTableProps {
  /** Users, roles or Everyone, perhaps more than once. */
  names: string[];
  cell: (who: string, right: TemplateRight) => ReactNode;
}

export function PermissionTable({ names, cell }: PermissionTableProps): ReactNode {
  const rows = [...new Set(names)].map((who) => ({
    'User or Role': who,
    ...Object.fromEntries(templateRights.map((right) => [rightNames[right], cell(who, right)])),
  }));
  return <Table wrapping={['User or Role']} rows={rows} />;
}
