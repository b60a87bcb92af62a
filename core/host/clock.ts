import { existsSync, readFileSync } from 'node:fs';
import os from 'node:os';

/** A smaller change may be only the noise of reading two clocks. */
export const minStepMs = 1000;

const firstBootTime = Math.round(Date.now() - os.uptime() * 1000);
let knownBootTime = firstBootTime;
let knownOrigin = NaN;

/** Differs between machines, even cloned ones, and between boots. Null where the system does not name its boots. */
export function readBootId(): string | null {
  const file = '/proc/sys/kernel/random/boot_id';
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : null;
}

/** The boot time according to the wall clock. It changes only when that clock is stepped. */
export function bootTime(): number {
  // This check is cheap, but it also triggers after the machine sleeps, so the uptime confirms a step.
  const origin = Date.now() - performance.now();
  if (Math.abs(origin - knownOrigin) < minStepMs / 2) return knownBootTime;
  knownOrigin = origin;
  // The uptime is read before and after the clock, since the process may be descheduled in between.
  const [before, now, after] = [os.uptime() * 1000, Date.now(), os.uptime() * 1000];
  if (now - after > knownBootTime + minStepMs || now - before < knownBootTime - minStepMs)
    knownBootTime = Math.round(now - after);
  return knownBootTime;
}

/** How far the clock has been stepped since this process started. */
export function steppedMs(): number {
  return bootTime() - firstBootTime;
}

/** The time that the wall clock would show if it had not been stepped. */
export function steadyTime(): number {
  return Date.now() - steppedMs();
}
