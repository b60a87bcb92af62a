/** On Windows each thread has its own token. These functions give a runner's threads the token of its account. */
import koffi from 'koffi';
import {
  advapi32,
  checked,
  closeHandle,
  handleFrom,
  kernel32,
  library,
  localFree,
  type Handle,
} from '../../../host/windows/library.ts';

const TH32CS_SNAPTHREAD = 4;
/** THREAD_SET_INFORMATION, THREAD_SET_THREAD_TOKEN and THREAD_QUERY_LIMITED_INFORMATION. */
const threadAccess = 0x20 | 0x80 | 0x800;
const SecurityImpersonation = 2;

const snapshotOf = kernel32('intptr_t CreateToolhelp32Snapshot(uint32_t kind, uint32_t pid)');
const firstThread = kernel32('int Thread32First(intptr_t snapshot, void *entry)');
const nextThread = kernel32('int Thread32Next(intptr_t snapshot, void *entry)');
const describeThread = library('kernelbase.dll')('int GetThreadDescription(intptr_t thread, void *name)');
const openThread = kernel32('intptr_t OpenThread(uint32_t access, int inherit, uint32_t id)');
const duplicateToken = advapi32('int DuplicateToken(intptr_t token, int level, void *copy)');
const setThreadToken = advapi32('int SetThreadToken(void *thread, intptr_t token)');
const impersonateUser = advapi32('int ImpersonateLoggedOnUser(intptr_t token)');
const revertToSelf = advapi32('int RevertToSelf()');

function threadIds(): number[] {
  const snapshot = snapshotOf(TH32CS_SNAPTHREAD, 0);
  // THREADENTRY32: its size, a count, the thread, its process, and three more.
  const entry = Uint32Array.of(28, 0, 0, 0, 0, 0, 0);
  const ids: number[] = [];
  for (let more = checked(firstThread(snapshot, entry)); more; more = nextThread(snapshot, entry))
    if (entry[3] === process.pid) ids.push(entry[2]!);
  closeHandle(snapshot);
  return ids;
}

function nameOf(thread: Handle): string {
  const name = handleFrom((out) => describeThread(thread, out));
  if (name === 0) return '';
  try {
    return koffi.decode(BigInt(name), 'char16_t', -1) as string;
  } finally {
    localFree(name);
  }
}

/**
 * A task's files are opened by libuv's pool, whose threads all start at its first use and never end. The main thread
 * keeps its own rights, which it needs to serve its pipe.
 */
export function impersonateInPool(token: Handle): void {
  const copy = handleFrom((out) => checked(duplicateToken(token, SecurityImpersonation, out)));
  const threads = threadIds()
    .map((id) => openThread(threadAccess, 0, id))
    .filter(Boolean);
  try {
    const pool = threads.filter((thread) => nameOf(thread) === 'libuv-worker');
    // A thread that was missed would open a user's files with the system's privileges.
    if (pool.length !== Number(process.env['UV_THREADPOOL_SIZE']))
      throw new Error("the runner's threads were not all found");
    for (const thread of pool) checked(setThreadToken(BigInt64Array.of(BigInt(thread)), copy));
  } finally {
    for (const handle of [copy, ...threads]) closeHandle(handle);
  }
}

/** Runs the action with the token, or as the runner itself if the token is null. */
export function actAs<Result>(token: Handle | null, action: () => Result): Result {
  if (token === null) return action();
  checked(impersonateUser(token));
  try {
    return action();
  } finally {
    revertToSelf();
  }
}
