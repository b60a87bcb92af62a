import type { Ordering } from './syntax.ts';

/** Empty if there are no items. */
export const clause = (words: string, items: string[]): string =>
  items.length > 0 ? ` ${words} ${items.join(', ')}` : '';

export const direction = ({ descending }: Ordering): string => (descending ? ' DESC' : '');
