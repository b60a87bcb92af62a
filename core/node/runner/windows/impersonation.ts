/** Rights belong to threads on Windows. These give a runner's threads those of the account that it serves. */
import koffi from 'koffi';
import {
  advapi32,
  checked,
  closeHandle,
  handleFrom,
  kernel32,
  library,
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
const localFree = kernel32('intptr_t LocalFree(intptr_t memory)');
const openThread = kernel32('intptr_t OpenThread(uint32_t access, int inherit, uint32_t id)');
const duplicateToken = advapi32('int DuplicateToken(intptr_t token, int level, void *copy)');
const setThreadToken = advapi32('int SetThreadToken(void *thread, intptr_t token)');
const impersonate = advapi32('int ImpersonateLoggedOnUser(intptr_t token)');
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
  const name = handleFrom((place) => describeThread(thread, place));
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
  const copy = handleFrom((place) => checked(duplicateToken(token, SecurityImpersonation, place)));
  const threads = threadIds()
    .map((id) => openThread(threadAccess, 0, id))
    .filter(Boolean);
  try {
    const pool = threads.filter((thread) => nameOf(thread) === 'libuv-worker');
    // One that was missed would open a user's files with the system's rights.
    if (pool.length !== Number(process.env['UV_THREADPOOL_SIZE']))
      throw new Error("the runner's threads were not all found");
    for (const thread of pool) checked(setThreadToken(BigInt64Array.of(BigInt(thread)), copy));
  } finally {
    for (const handle of [copy, ...threads]) closeHandle(handle);
  }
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
