import type { Variables } from '../model/property.ts';

/**
 * `A=1;B=2`. A semicolon that no `NAME=` follows belongs to the value, as in a Windows PATH. Quotes
 * are part of a value too, unless they enclose a semicolon or a doubled quote.
 */
export function readVariables(text: string): Variables | undefined {
  if (text.trim() === '') return {};
  const pair = /([^=;]+)=(?:"([^";]*(?:;|"")(?:[^"]|"")*)"|(.*?))(?:(?<!;);+(?=[^=;]+=)|;?$)/sy;
  const pairs: [string, string][] = [];
  while (pair.lastIndex < text.length) {
    const [, name, quoted, plain = ''] = pair.exec(text) ?? [];
    if (!name?.trim()) return undefined;
    pairs.push([name.trim(), quoted?.replaceAll('""', '"') ?? plain]);
  }
  return Object.fromEntries(pairs);
}

export function writeVariables(variables: Variables): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${/^"|;/.test(value) ? `"${value.replaceAll('"', '""')}"` : value}`)
    .join(';');
}
