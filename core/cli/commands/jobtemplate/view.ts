import type { TemplateDetail } from '../../../contract/api/policy.ts';
import { itemValueText } from '../../../formats/template-xml/item-limits.ts';
import { limitsOf, templateItems } from '../../../formats/template-xml/items.ts';
import { syntaxOf } from '../../../formats/values.ts';
import { defaultName, type TemplateItem } from '../../../model/job-template.ts';
import type { Kind } from '../../../model/property.ts';
import { command } from '../../command.ts';
import { fieldsOf, timeText, viewLines, type Column, type Field } from '../../output/layout.ts';
import { flag } from '../../parsing/options.ts';
import { listCommand } from '../list-command.ts';

const columns: Column<TemplateDetail>[] = [
  { title: 'Id', width: 4, grows: true, value: (template) => template.id },
  { title: 'Name', width: 20, grows: true, value: (template) => template.name },
  { title: 'Description', width: 36, value: (template) => template.description },
  { title: 'Create Time', width: 19, grows: true, value: (template) => timeText(template.createTime) },
  { title: 'Change Time', width: 19, grows: true, value: (template) => timeText(template.changeTime) },
];

export function itemText(kind: Kind, item: TemplateItem): string {
  const shown = (value: unknown): string => itemValueText(kind, value);
  const parts = [
    item.default !== undefined && `default ${shown(item.default)}`,
    item.min !== undefined && `at least ${shown(item.min)}`,
    item.max !== undefined && `at most ${shown(item.max)}`,
    item.allowed && `only ${item.allowed.join(',')}`,
    item.required && `must include ${item.required.join(',')}`,
  ];
  return parts.filter(Boolean).join('; ') || 'no default and no limit';
}

function itemFields(template: TemplateDetail): Field[] {
  return Object.entries(templateItems).flatMap(([name, { kind }]): Field[] => {
    const [own, inherited] = [template.items[name], template.inherited[name]];
    if (inherited) return [[name, `${itemText(kind, inherited)} (from ${defaultName})`]];
    return own ? [[name, itemText(kind, own)]] : [];
  });
}

function permissionFields({ permissions }: TemplateDetail): Field[] {
  return permissions.map(({ who, right, granted }) => [`${granted ? 'Granted' : 'Denied'} ${right}`, who]);
}

export const list = listCommand({
  summary: 'List the job templates.',
  example: 'jobtemplate list',
  columns,
  read: (api) => api('templates.list', {}),
});

export const view = command({
  summary: "Show a template's defaults and limits.",
  operands: ['NAME'],
  options: { detailed: flag('Show its permissions too.') },
  examples: ['jobtemplate view Default /detailed'],
  async run({ operands: [name = ''], options, show }, { api }) {
    const template = await api('templates.get', { name });
    const permissions = options.detailed ? permissionFields(template) : [];
    await show(template, () => viewLines([...fieldsOf(columns, template), ...itemFields(template), ...permissions]));
  },
});

export const items = command({
  summary: 'List the properties that a template can set or limit.',
  examples: ['jobtemplate items'],
  run({ show }) {
    const rows = Object.entries(templateItems).map(([name, declared]) => ({
      name,
      syntax: syntaxOf(declared.kind),
      takes: ['default', ...limitsOf(declared)],
    }));
    return show(rows, () =>
      viewLines(rows.map(({ name, syntax, takes }) => [name, `${syntax} (${takes.join(', ')})`])),
    );
  },
});
