import type { ReactNode } from 'react';
import type { TemplateDetail } from '../../../core/contract/api/policy.ts';
import { templateItems } from '../../../core/formats/template-xml/items.ts';
import { writeTemplateXml } from '../../../core/formats/template-xml/template-xml.ts';
import { formatValue } from '../../../core/formats/values.ts';
import { useSelection } from '../../app/selection.ts';
import { Code, PlainTable } from '../../ui/facts.tsx';
import type { Column } from '../../ui/grid/column.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { Sheet, ViewFrame } from '../../ui/layout.tsx';
import { ListAndDetail } from '../../ui/split.tsx';
import { Empty } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { limitsText } from './item-words.ts';
import { PermissionTable, verdictIn } from './permissions.tsx';
import { jobTemplateSubject } from './subject.ts';

const columns: Column<TemplateDetail>[] = [
  { field: 'name', label: 'Name', width: 130 },
  { field: 'description', label: 'Description', width: 140, grow: true },
  {
    field: 'items',
    label: 'Properties',
    type: 'number',
    width: 90,
    text: ({ items }) => String(Object.keys(items).length),
  },
  {
    field: 'rights',
    label: 'You May Submit',
    type: ['Yes', 'No'],
    width: 120,
    text: ({ rights }) => (rights.includes('SubmitJob') ? 'Yes' : 'No'),
  },
  { field: 'changeTime', label: 'Changed', type: 'time', hidden: true },
  { field: 'createTime', label: 'Created', type: 'time', hidden: true },
];

function Items({ items }: Pick<TemplateDetail, 'items'>): ReactNode {
  if (Object.keys(items).length === 0) return <Empty text="It sets no default and no limit." />;
  return (
    <Sheet>
      <PlainTable sx={{ maxWidth: 740 }}>
        <thead>
          <tr>
            <th>Property</th>
            <th>Default</th>
            <th>Limits</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries(items).map(([key, item]) => {
            const { label, kind } = templateItems[key]!;
            return (
              <tr key={key}>
                <td>{label}</td>
                <td>{item.default !== undefined && formatValue(kind, item.default)}</td>
                <td>{limitsText(kind, item)}</td>
              </tr>
            );
          })}
        </tbody>
      </PlainTable>
    </Sheet>
  );
}

function Detail({ template }: { template: TemplateDetail }): ReactNode {
  const { items, permissions } = template;
  const tabs = {
    'Defaults and Limits': <Items items={items} />,
    Permissions: (
      <Sheet>
        <PermissionTable
          names={permissions.map(({ who }) => who)}
          cell={(who, right) => verdictIn(permissions, who, right)}
        />
      </Sheet>
    ),
    XML: (
      <Sheet>
        <Code sx={{ whiteSpace: 'pre-wrap' }}>{writeTemplateXml(template)}</Code>
      </Sheet>
    ),
  };
  return <Tabs label="Job template" tabs={tabs} />;
}

export default function JobTemplatesView(): ReactNode {
  const selection = useSelection(jobTemplateSubject);
  return (
    <ViewFrame title="Job Templates">
      <ListAndDetail
        list={
          <ListGrid
            label="Job Templates"
            method="templates.list"
            input={{}}
            {...{ columns, selection }}
            searchIn="name"
          />
        }
        detail={
          selection.only ? (
            <Detail template={selection.only} />
          ) : (
            <Empty text="Select one template to see its defaults and limits." />
          )
        }
      />
    </ViewFrame>
  );
}
