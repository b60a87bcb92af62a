import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { formatValue, parseValue } from '../../../core/formats/values.ts';
import { limits } from '../../../core/model/limits.ts';
import type { Kind } from '../../../core/model/property.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import { aValueOf, everyKind } from '../../support/arbitrary-values.ts';
import type { Parser } from '../parser.ts';

export const aTextOf = (kind: Kind): fc.Arbitrary<string> => aValueOf(kind).map((value) => formatValue(kind, value));

export const values: Parser<Kind> = {
  valid: fc.oneof(...everyKind.map((kind) => fc.record({ text: aTextOf(kind), context: fc.constant(kind) }))),
  pieces: [
    ...'-+:;,.*=/sTZ'.split(''),
    '..',
    '""',
    'min',
    'max',
    'Normal',
    'Infinite',
    ' nodes',
    'PM',
    '+14:00',
    '9999',
  ],
  maxLength: limits.variableSetLength,
  check({ text, context: kind }) {
    const value = parseValue(kind, text);
    // As the head is sent it, which makes 0 of -0.
    assert.equal(JSON.stringify(parseValue(kind, formatValue(kind, value))), JSON.stringify(value));
  },
  isRefusal: (error) => error instanceof Refusal,
};
