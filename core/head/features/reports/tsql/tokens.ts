export interface Token {
  kind: 'string' | 'quoted' | 'number' | 'variable' | 'word' | 'symbol' | 'unclosed' | 'end';
  /** A string or a quoted name is given without its quotes. */
  text: string;
  /** A word in capitals, or a symbol. Empty for the other kinds, which are never keywords. */
  key: string;
  start: number;
  end: number;
}

const patterns: [Token['kind'] | 'space', RegExp][] = [
  ['space', /\s+|--[^\r\n]*/y],
  ['string', /N?'(?:[^']|'')*'/iy],
  ['quoted', /\[(?:[^\]]|]])*]|"(?:[^"]|"")*"/y],
  // It takes the rest, which would otherwise be searched again from each later bracket.
  ['unclosed', /(?:\[|\/\*)[^]*/y],
  ['number', /0x[\da-f]*|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy],
  ['variable', /@[\p{L}\d_@#$]+/uy],
  ['word', /[\p{L}_#][\p{L}\d_@#$]*/uy],
  ['symbol', /[<>!=]=|<>|![<>]|\|\||<<|>>|[^]/y],
];

/** Comments nest in T-SQL. Gives `start` if the comment has no end. */
function endOfComment(sql: string, start: number): number {
  let depth = 0;
  for (const mark of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  return start;
}

function unquote(text: string): string {
  const quote = text.slice(-1);
  return text
    .replace(/^N?./i, '')
    .slice(0, -1)
    .replaceAll(quote + quote, quote);
}

export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0, end = 0; start < sql.length; start = end) {
    if (sql.startsWith('/*', start)) end = endOfComment(sql, start);
    if (end > start) continue;
    for (const [kind, pattern] of patterns) {
      pattern.lastIndex = start;
      const text = pattern.exec(sql)?.[0];
      if (text === undefined) continue;
      end = start + text.length;
      const key = kind === 'word' || kind === 'symbol' ? text.toUpperCase() : '';
      if (kind !== 'space')
        tokens.push({ kind, text: kind === 'string' || kind === 'quoted' ? unquote(text) : text, key, start, end });
      break;
    }
  }
  return tokens;
}
