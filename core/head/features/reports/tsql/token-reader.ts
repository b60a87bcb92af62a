import { invalid, notSupported } from './errors.ts';
import { tokenize, type Token } from './tokens.ts';

/** What a keyword or a symbol starts, of the T-SQL that is not translated. */
const unsupported = new Map([
  ...`PIVOT UNPIVOT COLLATE TABLESAMPLE IF WHILE BEGIN EXEC EXECUTE PRINT CREATE DROP ALTER INSERT UPDATE DELETE MERGE
    TRUNCATE ALL ANY SOME WINDOW OPTION OPENQUERY OPENROWSET CURRENT_USER SYSTEM_USER SESSION_USER USER`
    .split(/\s+/)
    .map((word): [string, string] => [word, word]),
  ...['&', '|', '^', '~', '<<', '>>'].map((symbol): [string, string] => [symbol, `the operator ${symbol}`]),
  ['INTO', 'SELECT INTO'],
  ['FOR', 'FOR XML or FOR JSON'],
  ['$', 'a money literal or a sqlcmd variable'],
  ['{', 'an ODBC escape'],
]);

const reserved = new Set([
  ...unsupported.keys(),
  ...`AND AS ASC BETWEEN BY CASE CROSS DECLARE DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FETCH FROM FULL GO GROUP HAVING
    IN INNER INTERSECT IS JOIN LEFT LIKE NOT NULL ON OR ORDER OUTER OVER RIGHT SELECT SET TABLE THEN TOP UNION USE VALUES WHEN
    WHERE WITH`.split(/\s+/),
]);

const maxNesting = 200;

export class TokenReader {
  private readonly sql: string;
  private readonly tokens: Token[];
  private place = 0;
  private depth = 0;

  constructor(sql: string) {
    this.sql = sql;
    this.tokens = tokenize(sql);
  }

  peek(ahead = 0): Token {
    const { length } = this.sql;
    return this.tokens[this.place + ahead] ?? { kind: 'end', text: '', key: '', start: length, end: length };
  }

  next(): Token {
    this.place++;
    return this.peek(-1);
  }

  /** Whether these keywords or symbols, given with spaces between them, come next. */
  sees(phrase: string): boolean {
    return phrase.split(' ').every((key, ahead) => this.peek(ahead).key === key);
  }

  /** Reads the first of the phrases that comes next, if any does. */
  take(...phrases: string[]): string | undefined {
    const phrase = phrases.find((each) => this.sees(each));
    this.place += phrase?.split(' ').length ?? 0;
    return phrase;
  }

  expect(...phrases: string[]): string {
    return this.take(...phrases) ?? this.fail(phrases.join(' or '));
  }

  seesName(): boolean {
    const { kind, key } = this.peek();
    return kind === 'quoted' || (kind === 'word' && !reserved.has(key));
  }

  name(): string {
    if (this.seesName()) return this.next().text;
    // A keyword here starts nothing. It is a name that only SQLite allows, as in `Owner AS User`.
    return this.sees('TABLE') ? notSupported('a table variable') : this.unexpected('a name');
  }

  wholeNumber(): number {
    return /^\d+$/.test(this.peek().text) ? Number(this.next().text) : this.fail('a whole number');
  }

  list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.take(',')) items.push(item());
    return items;
  }

  /** Operands with operators between them, joined from the left. */
  chain<Node>(
    operators: string[],
    operand: () => Node,
    join: (operator: string, left: Node, right: Node) => Node,
  ): Node {
    let left = operand();
    for (let operator; (operator = this.take(...operators));) left = join(operator, left, operand());
    return left;
  }

  /** Every rule that can hold itself is read through this, so that no query can use up the stack. */
  nested<Content>(read: () => Content): Content {
    if (++this.depth > maxNesting) throw new Error(`${this.line()} is nested over ${maxNesting} deep`);
    const content = read();
    this.depth--;
    return content;
  }

  inParentheses<Content>(read: () => Content): Content {
    this.expect('(');
    const content = this.nested(read);
    this.expect(')');
    return content;
  }

  /** The query's text from this token to the last one read. */
  textSince(first: Token): string {
    return this.sql.slice(first.start, this.peek(-1).end);
  }

  fail(expected: string): never {
    const construct = unsupported.get(this.peek().key);
    return construct ? notSupported(`${construct}, on ${this.line()},`) : this.unexpected(expected);
  }

  private line(): string {
    return `line ${this.sql.slice(0, this.peek().start).split('\n').length}`;
  }

  private unexpected(expected: string): never {
    const { kind, key, start, end } = this.peek();
    const line = this.line();
    if (key === "'") invalid(`the string on ${line} has no closing quote`);
    if (kind === 'unclosed') invalid(`the ${this.sql[start] === '[' ? '[' : '/*'} on ${line} is never closed`);
    const found = kind === 'end' ? 'the query ends' : `${line} has ${this.sql.slice(start, end)}`;
    invalid(`${found} where ${expected} should be`);
  }
}
