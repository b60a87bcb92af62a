/** `1 core`, `2,000 cores`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b and c`; past `most` items, `a, b and 7 more`. */
export function listed(items: readonly (string | number)[], most: number = 8): string {
  const shown = items.slice(0, most).map(String);
  if (items.length > most) shown.push(`${items.length - most} more`);
  const last = shown.pop() ?? '';
  return shown.length === 0 ? last : `${shown.join(', ')} and ${last}`;
}

/** `job 1`, `jobs 1 and 2`. */
export function jobsText(ids: readonly number[]): string {
  return `${ids.length === 1 ? 'job' : 'jobs'} ${listed(ids)}`;
}
