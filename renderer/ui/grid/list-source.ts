import type { InputOf, MethodName, ResultOf } from '../../../core/contract/api.ts';
import type { Filter, ListQuery, Page } from '../../../core/contract/list-query.ts';

/** The methods that take a list query, or give a short list whole. */
export type ListMethod = {
  [Name in MethodName]: ResultOf<Name> extends Page<unknown> | object[] ? Name : never;
}[MethodName];

export type RowOf<Name extends ListMethod> = ResultOf<Name> extends Page<infer Row> | (infer Row)[] ? Row : never;

export interface ListSource<Name extends ListMethod> {
  method: Name;
  /** Its filters hold besides the user's; its sort holds until the user picks one. */
  input: (ResultOf<Name> extends unknown[] ? object : InputOf<Name>) & Partial<Pick<ListQuery, 'filters' | 'sort'>>;
}

/** Filters for a view's params: each column has the value, or one of the values. Undefined ones are left out. */
export function matching(wanted: Record<string, string | readonly string[] | undefined>): Filter[] {
  return Object.entries(wanted).flatMap(([column, value]): Filter | Filter[] => {
    if (value === undefined) return [];
    return typeof value === 'string'
      ? { column, operator: '=', value }
      : { column, operator: 'in', values: [...value] };
  });
}
