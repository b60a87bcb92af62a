import type { Api } from '../../../../contract/api.ts';
import { writeDate } from '../../../../formats/hpc-dates.ts';
import { Refusal } from '../../../../model/refusal.ts';
import { Steps } from '../../../kernel/steps.ts';
import { list, textOf, type Props, type Rows, type Value } from '../wire.ts';

/** A field that is a column of the list can be sorted by. Columns that end in Time are dates. */
type RowField<Row> = Column<Row> | { column: Column<Row>; show: (row: Row) => Value } | ((row: Row) => Value);
type Column<Row> = keyof Row & string;
type DetailField<Detail> = { detail: (detail: Detail, context: Context) => Value | Promise<Value> };
type Field<Row, Detail> = RowField<Row> | DetailField<Detail>;

interface Context {
  api: Api;
  inList: boolean;
}

export const propertyNames = { properties: list.optional() };

const maxNames = 200;

function isDetailed<Row, Detail>(field: Field<Row, Detail>): field is DetailField<Detail> {
  return typeof field === 'object' && 'detail' in field;
}

function columnIn<Row, Detail>(field: Field<Row, Detail> | undefined): Column<Row> | undefined {
  if (typeof field === 'string') return field;
  return typeof field === 'object' && 'column' in field ? field.column : undefined;
}

function valueOf<Row>(field: RowField<Row>, row: Row): Value {
  if (typeof field === 'function') return field(row);
  if (typeof field === 'object') return field.show(row);
  return field.endsWith('Time') ? writeDate(row[field] as number | null) : (row[field] as Value);
}

/** The properties of jobs, of tasks or of nodes. */
export class Fields<Row, Detail extends Row = Row> {
  readonly #fields: Map<string, { name: string; field: Field<Row, Detail> }>;

  constructor(fields: Record<string, Field<Row, Detail>>) {
    this.#fields = new Map(Object.entries(fields).map(([name, field]) => [name.toLowerCase(), { name, field }]));
  }

  columnOf(name: string): keyof Row & string {
    const column = columnIn(this.#fields.get(name.toLowerCase())?.field);
    if (column !== undefined) return column;
    const sortable = [...this.#fields.values()].filter(({ field }) => columnIn(field) !== undefined);
    throw new Refusal('invalid', `Rows can be sorted only by ${sortable.map((each) => each.name).join(', ')}.`);
  }

  /** Without names, returns all properties. A property that Drover does not have reads as empty. */
  async props(api: Api, detail: Detail, names?: string[], inList: boolean = false): Promise<Props> {
    const props: Props = [];
    for (const { name, field } of this.#named(names)) {
      const value = isDetailed(field) ? await field.detail(detail, { api, inList }) : valueOf<Row>(field, detail);
      props.push({ Name: name, Value: textOf(value) });
    }
    return props;
  }

  async rows(api: Api, rows: Row[], names?: string[], detailOf?: (row: Row) => Promise<Detail>): Promise<Rows> {
    const needsDetail = detailOf && this.#named(names).some(({ field }) => isDetailed(field));
    const result: Rows = [];
    // The head answers a call for details at once, so awaiting one gives no other caller a turn.
    const steps = new Steps();
    for (const row of rows) {
      // The row's values override the detail's, so that they agree with the filter that chose the row.
      const detail = { ...(needsDetail && (await detailOf(row))), ...row } as Detail;
      result.push({ Properties: await this.props(api, detail, names, true) });
      if (steps.isStepOver) await steps.next();
    }
    return result;
  }

  #named(names: string[] | undefined): { name: string; field: Field<Row, Detail> }[] {
    if (!names) return [...this.#fields.values()];
    if (names.length > maxNames) throw new Refusal('invalid', `Ask for at most ${maxNames} properties.`);
    const distinct = new Map(names.map((name) => [name.toLowerCase(), name]));
    return [...distinct].map(([key, name]) => this.#fields.get(key) ?? { name, field: () => '' });
  }
}

/** Fields for settings, which only a detail has. */
export function settingFields<Detail extends { settings: Record<string, unknown> }>(
  readers: Record<string, (settings: Record<string, unknown>) => Value>,
): Record<string, { detail: (detail: Detail) => Value }> {
  return Object.fromEntries(
    Object.entries(readers).map(([name, read]) => [name, { detail: ({ settings }: Detail) => read(settings) }]),
  );
}
