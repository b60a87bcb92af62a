import type { Parser } from '../parser.ts';

/** By the name that `--only` takes. */
export const parsers: Record<string, () => Promise<Parser>> = {
  words: async () => (await import('./words.ts')).words,
  values: async () => (await import('./values.ts')).values,
  xml: async () => (await import('./job-xml.ts')).jobXml,
  tsql: async () => (await import('./tsql.ts')).tsql,
  worker: async () => (await import('./worker-output.ts')).workerOutput,
};
