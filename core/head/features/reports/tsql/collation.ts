/** Text as SQL Server's default collation compares it: with accents, but without case or trailing spaces. */

export const trimEnd = (text: string): string => (text.endsWith(' ') ? text.replace(/(?<! ) +$/, '') : text);

export const equalityKey = (text: string): string => trimEnd(text).normalize().toLowerCase().replaceAll('ß', 'ss');

const symbolOrder = ' !"#$%&()*,./:;?@[\\]^_`{|}~+<=>';
const baseLetters: Record<string, string> = { æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th' };

function weight(character: string): string {
  const place = symbolOrder.indexOf(character);
  return place === -1 ? (baseLetters[character] ?? character) : String.fromCodePoint(place + 4);
}

/**
 * Text that sorts by its bytes as the given text does in SQL Server. Symbols come before digits and letters. Accents,
 * and then hyphens and apostrophes, only break ties.
 */
export function sortKey(text: string): string {
  const whole = equalityKey(text).normalize('NFD');
  const accented = whole.replaceAll(/['-]/g, '');
  const letters = accented.replaceAll(/\p{M}/gu, '').replaceAll(/[^a-z\d]/g, weight);
  return `${letters}\u0002${accented}\u0002${whole.replaceAll("'", '~').replaceAll('-', '\u007f')}`;
}
