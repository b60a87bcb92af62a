/** `1 core`, `2,000 cores`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b and c`; past `max` items, `a, b and 7 more`. */
export function listed(items: readonly (string | number)[], max: number = 8): string {
  const shown = items.slice(0, max).map(String);
  if (items.length > max) shown.push(`${items.length - max} more`);
  const last = shown.pop() ?? '';
  return shown.length === 0 ? last : `${shown.join(', ')} and ${last}`;
}

/** `job 1`, `jobs 1 and 2`. */
export function jobsText(ids: readonly number[]): string {
  return `${ids.length === 1 ? 'job' : 'jobs'} ${listed(ids)}`;
}

/** `1 day 30 minutes`. */
export function durationInWords(seconds: number): string {
  const parts = Object.entries({
    day: Math.floor(seconds / 86_400),
    hour: Math.floor(seconds / 3600) % 24,
    minute: Math.floor(seconds / 60) % 60,
    second: seconds % 60,
  });
  return parts.flatMap(([unit, count]) => (count > 0 ? [counted(count, unit)] : [])).join(' ') || '0 seconds';
}

/** The text, or its first `max` characters and an ellipsis. No character is cut in two. */
export function truncated(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
