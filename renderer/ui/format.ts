import { localTime } from '../../core/formats/moments.ts';

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}

/** Local time, in a form that sorts as text and that spreadsheets read: `2027-01-02 08:15:00`. */
export function timeText(time: number | null): string {
  return time === null ? '' : localTime(time);
}

/** `40 ms`, `3.2 s`, `5 min 07 s`, `2 h 05 min`, `3 d 04 h`. */
export function durationText(ms: number | null): string {
  if (ms === null) return '';
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours === 0) return `${minutes} min ${twoDigits(seconds % 60)} s`;
  if (hours < 24) return `${hours} h ${twoDigits(minutes % 60)} min`;
  return `${Math.floor(hours / 24)} d ${twoDigits(hours % 24)} h`;
}

const upToOneDecimal = new Intl.NumberFormat('en-US', { maximumFractionDigits: 1 });

export function numberText(value: number | null): string {
  return value === null ? '' : upToOneDecimal.format(value);
}

export const kilobyte = 1024;
export const megabyte = 1024 * 1024;

/** `unit` is how many bytes one of `amount` is. */
export function bytesText(amount: number | null, unit: number = 1): string {
  if (amount === null) return '';
  const bytes = amount * unit;
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${numberText(bytes / 1024 ** power)} ${['B', 'KB', 'MB', 'GB', 'TB'][power]}`;
}
