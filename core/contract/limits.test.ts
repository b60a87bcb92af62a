import { expect, test } from 'vitest';
import { z } from 'zod';
import { methods } from './api.ts';

function* unlimited(schema, place) {
  if (typeof schema !== 'object') return;
  const isBounded =
    ['maxLength', 'maxItems', 'enum', 'const', 'format', 'prefixItems'].some((key) => key in schema) ||
    /\d\}\$$/.test(schema.pattern ?? '');
  if (!isBounded && [schema.type].flat().some((type) => type === 'string' || type === 'array')) yield place;
  for (const [name, part] of Object.entries(schema.properties ?? {})) yield* unlimited(part, `${place}.${name}`);
  const parts = [schema.anyOf, schema.oneOf, schema.allOf, schema.items, schema.additionalProperties];
  for (const part of parts.flat()) yield* unlimited(part, place);
}

test('every text and list that the API takes has a limit', () => {
  const places = Object.entries(methods).flatMap(([name, { input }]) => [
    ...unlimited(z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }), name),
  ]);
  expect(places).toEqual([]);
});
