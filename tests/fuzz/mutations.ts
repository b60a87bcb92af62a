/** Turns valid inputs into damaged, long and deeply nested ones. */
import * as fc from 'fast-check';
import type { Input, Parser } from './parser.ts';

type Mutation = (tokens: string[]) => string[];

const awkwardCharacters = ' \t\n\r\0\u00a0\u2028\ufeff\ud800😀İß"\'\\a';
const awkwardWords = '0 1 -1 2147483648 9007199254740993 1e999 __proto__ constructor';
const awkward = Array.from(awkwardCharacters).concat(awkwardWords.split(' '));

/** Powers of ten up to the limit. The longer ones are rarer, so that they do not take all the time. */
function lengthsUpTo(maxLength: number): fc.Arbitrary<number> {
  const lengths = [maxLength];
  for (let length = 1000; length < maxLength; length *= 10) lengths.push(length);
  return fc.oneof(
    ...lengths.map((length) => ({ arbitrary: fc.constant(length), weight: Math.round((maxLength / length) ** 0.7) })),
  );
}

/** With `counting`, each copy has other numbers, so that names and ids differ. */
function copies(text: string, count: number, counting: boolean): string {
  if (!counting) return text.repeat(count);
  const parts = text.split(/(\d+)/);
  const copy = (step: number): string => parts.map((part, place) => (place % 2 ? +part + step : part)).join('');
  return Array.from({ length: count / 2 }, (_, step) => copy(step)).join('');
}

export function mutated({ valid, pieces, maxLength }: Parser): fc.Arbitrary<Input> {
  const piece = fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...awkward));
  const width = fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 30 }));

  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.array(piece, { maxLength: 2 })).map(
    ([place, removed, added]): Mutation =>
      (tokens) =>
        tokens.toSpliced(place % (tokens.length + 1), removed, ...added),
  );

  const growth = { length: lengthsUpTo(maxLength), counting: fc.boolean(), place: fc.nat() };

  const flood = fc.record({ ...growth, piece }).map(
    (drawn): Mutation =>
      (tokens) =>
        tokens.toSpliced(
          drawn.place % (tokens.length + 1),
          0,
          copies(drawn.piece, drawn.length / 2 / drawn.piece.length, drawn.counting),
        ),
  );

  // One stretch that is repeated makes a list. Two, with a gap between them, make a nest.
  const repeat = fc
    .record({ ...growth, widths: fc.tuple(width, fc.nat(6), fc.oneof(fc.constant(0), width)) })
    .map((drawn): Mutation => (tokens) => {
      const rest = [...tokens];
      const [before = '', open = '', gap = '', close = ''] = [drawn.place % (rest.length || 1), ...drawn.widths].map(
        (count) => rest.splice(0, count).join(''),
      );
      const count = Math.max(2, (drawn.length - tokens.join('').length) / ((open + close).length || 1));
      return [before, copies(open, count, drawn.counting), gap, copies(close, count, drawn.counting), ...rest];
    });

  const some = (mutation: fc.Arbitrary<Mutation>, most: number): fc.Arbitrary<Mutation[]> =>
    fc.oneof(fc.constant<Mutation[]>([]), fc.array(mutation, { minLength: 1, maxLength: most }));

  return fc.tuple(valid, some(edit, 3), some(fc.oneof(flood, repeat), 2)).map(([{ text, context }, ...mutations]) => {
    const tokens = mutations.flat().reduce<string[]>((all, mutate) => mutate(all), text.match(/\w+|[^]/gu) ?? []);
    return { text: tokens.join('').slice(0, maxLength), context };
  });
}
