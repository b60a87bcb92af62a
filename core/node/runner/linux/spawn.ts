import { openSync, readdirSync } from 'node:fs';
import type { Streams } from '../platform.ts';
import * as c from './libc.ts';

const { libc } = c;

/** Larger than any of the structures that glibc keeps opaque. */
function opaque(): Buffer {
  return Buffer.alloc(512);
}

// Node opens everything to be closed at exec, but may have inherited descriptors that are not.
for (const name of readdirSync('/proc/self/fd'))
  if (Number(name) > 2) libc.fcntl(Number(name), c.F_SETFD, c.FD_CLOEXEC);

const attributes = opaque();
libc.initAttributes(attributes);
libc.setDefaultSignals(attributes, opaque().fill(0xff));
libc.setFlags(attributes, c.POSIX_SPAWN_SETPGROUP | c.POSIX_SPAWN_SETSIGDEF | c.POSIX_SPAWN_SETSIGMASK);

const nothing = openSync('/dev/null', 'r');
const pid = new Int32Array(1);
const tagLimits = new BigInt64Array([0n, -1n]);

/** Descriptor numbers are reused, so a sweep needs only a few of these. */
const redirections = new Map<string, Buffer>();

function redirection(descriptors: number[]): Buffer {
  const key = descriptors.join();
  const known = redirections.get(key);
  if (known) return known;
  if (redirections.size === 1000) {
    for (const old of redirections.values()) libc.destroyActions(old);
    redirections.clear();
  }
  const actions = opaque();
  libc.initActions(actions);
  descriptors.forEach((from, to) => libc.addDup2(actions, from, to));
  redirections.set(key, actions);
  return actions;
}

/** The processes that are started from now on inherit it. */
export function setTag(tag: number): void {
  tagLimits[0] = BigInt(tag);
  if (libc.setrlimit(c.RLIMIT_LOCKS, tagLimits) !== 0) {
    throw new Error(
      'Cannot keep track of processes while file locks are limited. Start the node with "ulimit -x unlimited".',
    );
  }
}

/** Starts a process group in the current folder. Returns its id, or a negative errno. `environment` ends in null. */
export function spawn(
  file: string,
  words: string[],
  environment: (string | null)[],
  streams: Streams,
  pipe: number,
): number {
  const actions = redirection([streams.stdin ?? nothing, streams.stdout ?? pipe, streams.stderr ?? pipe]);
  const errno = libc.spawn(pid, file, actions, attributes, [...words, null], environment);
  return errno === 0 ? pid[0]! : -errno;
}
