/** SQL Server would reject the query too, so it may be meant for SQLite. */
export class InvalidTsql extends Error {}

export function invalid(message: string): never {
  throw new InvalidTsql(message);
}

/** SQL Server may well run the query. It must not be tried as SQLite's, which could give another answer. */
export function notSupported(construct: string): never {
  throw new Error(`${construct} is not supported`);
}

export function tooComplex(): never {
  throw new Error('the query is too complex');
}
