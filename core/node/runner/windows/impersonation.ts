/** Rights belong to threads on Windows. These give a runner's threads those of the account that it serves. */
import { advapi32, checked, closeHandle, handleFrom, kernel32, type Handle } from '../../../host/windows/library.ts';

const TH32CS_SNAPTHREAD = 4;
const THREAD_SET_THREAD_TOKEN = 0x80;
const SecurityImpersonation = 2;

const snapshotOf = kernel32('intptr_t CreateToolhelp32Snapshot(uint32_t kind, uint32_t pid)');
const firstThread = kernel32('int Thread32First(intptr_t snapshot, void *entry)');
const nextThread = kernel32('int Thread32Next(intptr_t snapshot, void *entry)');
const currentThreadId = kernel32('uint32_t GetCurrentThreadId()');
const openThread = kernel32('intptr_t OpenThread(uint32_t access, int inherit, uint32_t id)');
const duplicateToken = advapi32('int DuplicateToken(intptr_t token, int level, void *copy)');
const setThreadToken = advapi32('int SetThreadToken(void *thread, intptr_t token)');
const impersonate = advapi32('int ImpersonateLoggedOnUser(intptr_t token)');
const revertToSelf = advapi32('int RevertToSelf()');

function otherThreadIds(): number[] {
  const snapshot = snapshotOf(TH32CS_SNAPTHREAD, 0);
  // THREADENTRY32: its size, a count, the thread, its process, and three more.
  const entry = Uint32Array.of(28, 0, 0, 0, 0, 0, 0);
  const ids: number[] = [];
  for (let more = checked(firstThread(snapshot, entry)); more; more = nextThread(snapshot, entry))
    if (entry[3] === process.pid && entry[2] !== currentThreadId()) ids.push(entry[2]!);
  closeHandle(snapshot);
  return ids;
}

/**
 * A task's files are opened by libuv's pool, whose threads all start at its first use and never end. The main thread
 * keeps its own rights, which it needs to serve its pipe.
 */
export function impersonateOffMainThread(token: Handle): void {
  const copy = handleFrom((place) => checked(duplicateToken(token, SecurityImpersonation, place)));
  for (const id of otherThreadIds()) {
    const thread = openThread(THREAD_SET_THREAD_TOKEN, 0, id);
    // One of Windows' own threads may have ended since the snapshot.
    if (thread === 0 && !otherThreadIds().includes(id)) continue;
    checked(setThreadToken(BigInt64Array.of(BigInt(checked(thread))), copy));
    closeHandle(thread);
  }
  closeHandle(copy);
}

/** With no token, it acts as the runner itself. */
export function actAs<Result>(token: Handle | null, action: () => Result): Result {
  if (token === null) return action();
  checked(impersonate(token));
  try {
    return action();
  } finally {
    revertToSelf();
  }
}
