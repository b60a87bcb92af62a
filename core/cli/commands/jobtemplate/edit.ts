import { templateItems } from '../../../formats/template-xml/items.ts';
import { readNames, readTemplateXml, writeTemplateXml } from '../../../formats/template-xml/template-xml.ts';
import { matchingName, parseValue } from '../../../formats/values.ts';
import type { TemplateItem } from '../../../model/job-template.ts';
import { limits } from '../../../model/limits.ts';
import type { Kind } from '../../../model/property.ts';
import { command } from '../../command.ts';
import type { Context } from '../../context.ts';
import { printable, printLines } from '../../output/print.ts';
import { UnknownName, usageError, withSource } from '../../parsing/errors.ts';
import { flag, text, type Given } from '../../parsing/options.ts';
import { itemText } from './view.ts';

const description = text('TEXT', 'What the template is for.');

const itemOptions = {
  default: text('VALUE', 'For jobs that do not set the property.'),
  min: text('VALUE', 'The least that a job may ask for.'),
  max: text('VALUE', 'The most that a job may ask for.'),
  allowed: text('VALUE[,...]', 'The only values that a job may use.'),
  required: text('VALUE[,...]', "The values that a job's list must contain."),
};

const shortNames = new Map(Object.entries({ priority: 'ExpandedPriority', runtime: 'RuntimeSeconds' }));

function itemNamed(typed: string): [string, Kind] {
  const known = Object.keys(templateItems);
  const name = matchingName(known, shortNames.get(typed.toLowerCase()) ?? typed);
  const declared = name && templateItems[name];
  if (!declared) throw new UnknownName(`A template has no property ${typed}.`, typed, known);
  return [name, declared.kind];
}

/** An empty value removes that default or limit from the item. */
function changedItem(name: string, kind: Kind, item: TemplateItem, typed: Given<typeof itemOptions>): TemplateItem {
  const read = (key: string, value: string): unknown => {
    if (key === 'allowed' || key === 'required') return readNames(kind, value);
    // A number alone is minutes, as in /runtime, unless the property was named as RuntimeSeconds.
    const inSeconds = /seconds$/i.test(name) && /^\d+$/.test(value);
    return parseValue(kind, inSeconds ? `${value}s` : value);
  };
  const changes = Object.entries(typed).map(([key, value]) => [
    key,
    value ? withSource(`/${key}`, () => read(key, value)) : null,
  ]);
  const merged = { ...item, ...(Object.fromEntries(changes) as object) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}

/** This is no refusal, since a site may bring its templates over before its groups. */
async function warnOfUnknownGroups(item: TemplateItem | undefined, context: Context): Promise<void> {
  if (!item) return;
  const known = (await context.api('groups.list', {})).map(({ name }) => name);
  const named = [item.default as string[] | undefined, item.allowed, item.required].flatMap((names) => names ?? []);
  for (const group of new Set(named.filter((name) => !matchingName(known, name))))
    context.writeError(`There is no node group named ${printable(group)}, so jobs that need it will be refused.\n`);
}

export const create = command({
  summary: 'Make a template. Everyone may submit with it, unless it is a copy.',
  operands: ['NAME'],
  options: { description, from: text('TEMPLATE', 'Start with the items and permissions of this template.') },
  examples: ['jobtemplate new Short /description:"Up to an hour"'],
  async run({ operands: [name = ''], options }, { api }) {
    const model = options.from === undefined ? undefined : await api('templates.get', { name: options.from });
    await api('templates.create', {
      name,
      description: options.description,
      items: model?.items,
      permissionsFrom: model?.name,
    });
  },
});

export const add = command({
  summary: 'Make a template from a file of job template XML.',
  operands: ['[FILE]'],
  options: {
    templatefile: { ...text('FILE', 'Another way to name the file.'), aliases: ['file'] },
    name: text('NAME', 'Use this name in place of the one in the file.'),
    force: flag('Replace the template of that name, if there is one. It keeps its permissions.'),
  },
  examples: ['jobtemplate add short.xml', 'jobtemplate add default.xml /force'],
  async run({ operands, options }, context) {
    const [path, conflicting] = [...operands, ...(options.templatefile ? [options.templatefile] : [])];
    if (path === undefined || conflicting) throw usageError('Name one file, as in: jobtemplate add short.xml');
    const bytes = await (await context.files()).read(path, limits.xmlBytes);
    const template = withSource(path, () => readTemplateXml(bytes));
    const name = options.name ?? template.name;
    if (name === '') throw usageError(`${path}: The template has no Name. Give it one there, or with /name.`);
    const taken = matchingName(
      (await context.api('templates.list', {})).map((each) => each.name),
      name,
    );
    if (taken && !options.force)
      throw usageError(`There is a job template "${taken}" already. Give /force to replace it, or /name.`);
    await context.api(taken ? 'templates.update' : 'templates.create', { ...template, name });
    await warnOfUnknownGroups(template.items['NodeGroups'], context);
  },
});

export const exportTemplate = command({
  summary: 'Print a template as XML, which makes the same template again. Permissions are left out.',
  operands: ['NAME'],
  options: { templatefile: { ...text('FILE', 'Write to this new file instead.'), aliases: ['file'] } },
  examples: ['jobtemplate export Short > short.xml'],
  async run({ operands: [name = ''], options, json, show }, context) {
    const template = await context.api('templates.get', { name });
    if (options.templatefile !== undefined)
      return (await context.files()).create(options.templatefile, writeTemplateXml(template));
    return json ? show(template, () => []) : context.write(writeTemplateXml(template));
  },
});

export const set = command({
  summary: "Change a property's default or limits, or the template's description.",
  notes: [
    '`jobtemplate items` lists the properties. An empty value takes that default or limit away.',
    'A number alone is minutes for `RunTime`, as in `/runtime`, and seconds for `RuntimeSeconds`. They are one item.',
  ],
  operands: ['NAME', '[PROPERTY]'],
  options: { ...itemOptions, description },
  examples: [
    'jobtemplate set Short RunTime /default:10 /max:1:00',
    'jobtemplate set Short NodeGroups /required:Lab',
    'jobtemplate set Short Pool /default:Teaching',
  ],
  async run({ operands: [name = '', property], options: { description: newDescription, ...typed }, json }, context) {
    const { api } = context;
    const template = await api('templates.get', { name });
    if ((property === undefined) !== (Object.keys(typed).length === 0) || (property ?? newDescription) === undefined)
      throw usageError('Give a property and what to set, as in: jobtemplate set Short MaxCores /max:8');
    const [key, kind] = property === undefined ? [] : itemNamed(property);
    if (property && key && kind) {
      // A new item replaces Default's whole, so it starts with those limits, or giving a default would lift them.
      const { default: _default, ...inheritedLimits } = template.inherited[key] ?? {};
      template.items[key] = changedItem(property, kind, template.items[key] ?? inheritedLimits, typed);
    }
    await api('templates.update', {
      ...template,
      description: newDescription ?? template.description,
      ifRevision: template.revision,
    });
    const item = key ? template.items[key] : undefined;
    if (key === 'NodeGroups') await warnOfUnknownGroups(item, context);
    // The item's two names have different units, so the user is told how the numbers were read.
    if (item && kind?.type === 'duration' && !json) await printLines(context, [`Run time: ${itemText(kind, item)}.`]);
  },
});

export const unset = command({
  summary: "Take a property's default and limits out of a template.",
  operands: ['NAME', 'PROPERTY...'],
  examples: ['jobtemplate unset Short NodeGroups'],
  async run({ operands: [name = '', ...properties] }, { api }) {
    const gone = new Set(properties.map((property) => itemNamed(property)[0]));
    const template = await api('templates.get', { name });
    const items = Object.fromEntries(Object.entries(template.items).filter(([key]) => !gone.has(key)));
    await api('templates.update', { ...template, items, ifRevision: template.revision });
  },
});

export const remove = command({
  summary: 'Delete a template that no queued or running job uses.',
  operands: ['NAME'],
  examples: ['jobtemplate delete Short'],
  run: ({ operands: [name = ''] }, { api }) => api('templates.delete', { name }),
});
