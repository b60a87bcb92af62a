import FilterList from '@mui/icons-material/FilterList';
import Box from '@mui/material/Box';
import Button from '@mui/material/Button';
import Chip from '@mui/material/Chip';
import OutlinedInput from '@mui/material/OutlinedInput';
import Popover from '@mui/material/Popover';
import { useState, type ReactNode } from 'react';
import type { Filter } from '../../../core/contract/list-query.ts';
import { Choice, ToolButton } from '../controls.tsx';
import { timeText } from '../format.ts';
import type { Column } from './column.ts';

type Operator = Exclude<Filter['operator'], 'in'>;
type Wordings = Partial<Record<Operator, string>>;

const presence: Wordings = { isEmpty: 'is empty', isNotEmpty: 'is not empty' };
const equality: Wordings = { '=': 'is', '!=': 'is not' };

function operatorsOf<Row>({ type }: Column<Row>): Wordings {
  if (type === undefined) return { contains: 'contains', startsWith: 'starts with', ...equality, ...presence };
  if (type === 'time') return { '>=': 'is from', '<': 'is before', ...presence };
  if (typeof type === 'object') return equality;
  return { ...equality, '>=': 'is at least', '<=': 'is at most', ...presence };
}

function describe<Row>(filter: Filter, column: Column<Row>): string {
  const value = 'value' in filter ? filter.value : '';
  const words = operatorsOf(column)[filter.operator as Operator];
  return `${column.label} ${words} ${column.type === 'time' && value ? timeText(Number(value)) : value}`;
}

function Condition<Row>({ column, onAdd }: { column: Column<Row>; onAdd: (filter: Filter) => void }): ReactNode {
  const { field, type } = column;
  const wordings = operatorsOf(column);
  const operators = Object.keys(wordings) as Operator[];
  const [operator, setOperator] = useState(operators[0]!);
  const [text, setText] = useState(typeof type === 'object' ? (type[0] ?? '') : '');

  function filter(): Filter {
    if (operator === 'isEmpty' || operator === 'isNotEmpty') return { column: field, operator };
    if (type === 'time') return { column: field, operator, value: new Date(text).getTime() };
    return { column: field, operator, value: typeof type === 'string' ? Number(text) : text };
  }

  return (
    <form
      style={{ display: 'contents' }}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onAdd(filter());
      }}
    >
      <Choice
        label="Condition"
        options={operators}
        textOf={(name) => wordings[name]!}
        value={operator}
        onChange={setOperator}
      />
      {typeof type === 'object' && <Choice label="Value" options={type} value={text} onChange={setText} />}
      {typeof type !== 'object' && !(operator in presence) && (
        <OutlinedInput
          size="small"
          required
          type={type === 'time' ? 'datetime-local' : type && 'number'}
          inputProps={{ 'aria-label': 'Value', maxLength: 1024, step: type === 'time' ? 60 : 'any' }}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      <Button type="submit" variant="contained">
        Add Filter
      </Button>
    </form>
  );
}

interface FiltersProps<Row> {
  columns: Column<Row>[];
  filters: Filter[];
  onChange: (filters: Filter[]) => void;
}

/** A button that adds a filter on any column, and a chip for each one added. */
export function Filters<Row>({ columns, filters, onChange }: FiltersProps<Row>): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const [field, setField] = useState<string>(columns[0]!.field);
  const columnOf = (name: string): Column<Row> => columns.find((column) => column.field === name)!;
  return (
    <>
      <ToolButton label="Filter" icon={FilterList} onClick={(event) => setAnchor(event.currentTarget)} />
      {filters.map((filter, index) => (
        <Chip
          key={index}
          size="small"
          label={describe(filter, columnOf(filter.column))}
          onDelete={() => onChange(filters.toSpliced(index, 1))}
        />
      ))}
      <Popover
        open={anchor !== null}
        anchorEl={anchor}

        onClose={() => setAnchor(null)}
      >
        <Box sx={{ display: 'grid', gap: 1, p: 1.5, width: 250 }}>
          <Choice
            label="Column"
            options={columns.map((column) => column.field as string)}
            textOf={(name) => columnOf(name).label}
            value={field}
            onChange={setField}
          />
          <Condition
            key={field}
            column={columnOf(field)}
            onAdd={(filter) => {
              onChange([...filters, filter]);
              setAnchor(null);
            }}
          />
        </Box>
      </Popover>
    </>
  );
}
