import type { Context } from '../context.ts';

/** Reads the file that an option names, or standard input for `-`. `source` is what a message should call it. */
export async function readFileOrInput(
  file: string,
  maxBytes: number,
  context: Context,
): Promise<{ source: string; bytes: Uint8Array }> {
  if (file === '-') return { source: 'Standard input', bytes: await (await context.input()).bytes(maxBytes) };
  return { source: file, bytes: await (await context.files()).read(file, maxBytes) };
}
