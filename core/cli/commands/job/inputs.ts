import { fileText } from '../../../formats/file-text.ts';
import { splitLines } from '../../../formats/input-lines.ts';
import { limits } from '../../../model/limits.ts';
import type { Sweep } from '../../../model/property.ts';
import { sweepOverLines } from '../../../model/sweep.ts';
import type { Context } from '../../context.ts';
import { usageError, withSource } from '../../parsing/errors.ts';
import { readFileOrInput } from '../../parsing/file-or-input.ts';

/** The sweep of `/inputs`, with its lines. */
export async function sweepFromFile(file: string, context: Context): Promise<Sweep> {
  if (file === '') throw usageError('/inputs has no value. Give a file, or - for standard input.');
  const { source, bytes } = await readFileOrInput(file, limits.inputBytes, context);
  return withSource(source, () => sweepOverLines(splitLines(fileText(bytes))));
}
