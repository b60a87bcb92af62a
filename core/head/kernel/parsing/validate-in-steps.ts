import { z } from 'zod';
import { validate, validateItem } from '../../../contract/validate.ts';
import { longListsIn, mapInSteps } from '../steps.ts';

/** Null unless the schema is a list's, with no rule but on its length. */
function listSchema(schema: unknown): z.ZodArray<z.ZodType> | null {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodOptional) return listSchema(schema.unwrap());
  if (!(schema instanceof z.ZodArray)) return null;
  const readsItems = schema.def.checks?.some(({ _zod }) => !_zod.def.check.endsWith('_length'));
  return readsItems ? null : (schema as z.ZodArray<z.ZodType>);
}

/** Gives what `validate` gives, but checks the items of long lists in steps. */
export async function validateInSteps<Value>(schema: z.ZodType<Value>, given: unknown): Promise<Value> {
  if (!(schema instanceof z.ZodObject) || schema.def.checks?.length) return validate(schema, given);
  const lists = longListsIn(given).flatMap(([field, items]) => {
    const list = listSchema(schema.shape[field]);
    return list ? { field, items, list } : [];
  });
  if (lists.length === 0) return validate(schema, given) as Value;
  const unchecked = lists.map(({ field, list }) => [field, list.clone({ ...list.def, element: z.unknown() })] as const);
  const input = validate(schema.extend(Object.fromEntries(unchecked)), given) as Record<string, unknown>;
  for (const { field, items, list } of lists)
    input[field] = await mapInSteps(items, (item, index) => validateItem(list.element, item, [field, index]));
  return input as Value;
}
