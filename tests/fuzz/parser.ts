import type * as fc from 'fast-check';

export interface Input<Context = unknown> {
  text: string;
  /** What the parser is told besides, such as the kind of a value. It is not mutated. */
  context: Context;
}

export interface Parser<Context = unknown> {
  /** Inputs that follow the grammar. */
  valid: fc.Arbitrary<Input<Context>>;
  /** Pieces of the syntax, for mutations to insert. */
  pieces: string[];
  maxLength: number;
  /** Parses the input, and asserts what must hold of the result. */
  check(input: Input<Context>): void;
  /** Whether this is how the parser turns down bad input. Any other error is a fault. */
  isRefusal(error: unknown): boolean;
}
