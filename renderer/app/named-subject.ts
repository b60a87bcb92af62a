import type { Subject } from './actions.ts';

/** For things that go by their name: `Pool Physics`. */
export function namedSubject<Row extends { name: string }>(noun: string): Subject<Row> {
  return { noun, key: ({ name }) => name, title: ({ name }) => `${noun[0]!.toUpperCase()}${noun.slice(1)} ${name}` };
}

/** `pool Physics`, or `3 pools`, to go within a sentence. */
export function mentionOf<Row extends { name: string }>({ noun }: Subject<Row>, rows: [Row, ...Row[]]): string {
  return rows.length === 1 ? `${noun} ${rows[0].name}` : `${rows.length} ${noun}s`;
}
