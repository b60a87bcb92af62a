/** Large JSON as pieces, each of which is quick to write or to parse. */
import { forEachInSteps, longListsIn } from '../steps.ts';

const pieceLength = 256 * 1024;

/** A value whose long lists have been taken out. Each piece is the JSON of some items, without the brackets. */
export interface SplitJson {
  outline: string;
  lists: [field: string, pieces: string[]][];
}

function* piecesOf(list: unknown[]): Generator<string> {
  let piece = '';
  for (const item of list) {
    if (piece.length >= pieceLength) {
      yield piece;
      piece = '';
    }
    piece += `${piece && ','}${JSON.stringify(item) ?? 'null'}`;
  }
  yield piece;
}

export function splitJson(value: unknown): SplitJson {
  const lists = longListsIn(value);
  const emptied = Object.fromEntries(lists.map(([field]) => [field, []]));
  return {
    outline: JSON.stringify(lists.length === 0 ? value : { ...(value as object), ...emptied }),
    lists: lists.map(([field, list]) => [field, [...piecesOf(list)]]),
  };
}

export async function joinJson({ outline, lists }: SplitJson): Promise<unknown> {
  const value = JSON.parse(outline) as Record<string, unknown[]>;
  for (const [field, pieces] of lists)
    await forEachInSteps(pieces, (piece) => {
      for (const item of JSON.parse(`[${piece}]`) as unknown[]) value[field]!.push(item);
    });
  return value;
}

/** Put together, the pieces are what `JSON.stringify` gives. */
export function* jsonPieces(value: object): Generator<string> {
  const lists = new Map(longListsIn(value));
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  yield '{';
  for (const [index, [name, field]] of fields.entries()) {
    const label = `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`;
    const list = lists.get(name);
    if (!list) {
      yield label + JSON.stringify(field);
      continue;
    }
    let lead = `${label}[`;
    for (const piece of piecesOf(list)) {
      yield lead + piece;
      lead = ',';
    }
    yield ']';
  }
  yield '}';
}
