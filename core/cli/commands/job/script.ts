import { fileText } from '../../../formats/file-text.ts';
import { limits } from '../../../model/limits.ts';
import type { Context } from '../../context.ts';
import { usageError } from '../../parsing/errors.ts';
import { readFileOrInput } from '../../parsing/file-or-input.ts';

function decoded(bytes: Uint8Array, source: string): string {
  try {
    const text = fileText(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // The message below covers both.
  }
  throw usageError(`/script: ${source} is not UTF-8 text. Save it as UTF-8, or run a program without /script.`);
}

/** Reads the file of `/script`, whose name becomes the first word of the command. */
export async function readScript(file: string, context: Context): Promise<{ name: string; script: string }> {
  const { source, bytes } = await readFileOrInput(file, limits.scriptBytes, context);
  const text = decoded(bytes, source);
  // In a script that has line feeds, a lone carriage return is data.
  const script = text.replaceAll(text.includes('\n') ? '\r\n' : '\r', '\n');
  if (script.trim() === '') throw usageError(`/script: ${source} is empty, so there is nothing to run.`);
  const name = file === '-' ? 'script' : file.replace(/^.*[/\\]/s, '').replaceAll(/[^\w.-]/g, '_');
  return { name, script };
}
