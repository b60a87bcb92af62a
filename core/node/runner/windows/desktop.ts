/**
 * Every console takes a part of its desktop's heap, and each task and MPI rank has a console. The desktop that Windows
 * gives a service or a batch logon has room for about 110, after which programs die with 0xC0000142.
 */
import { randomUUID } from 'node:crypto';
import koffi from 'koffi';
import { advapi32, checked, handleFrom, library, localFree, type Handle } from '../../../host/windows/library.ts';
import { messageOf } from '../../../model/refusal.ts';

/** As much as the desktop of somebody who is logged on has. */
const heapKb = 20_480;
const GENERIC_ALL = 0x1000_0000;
const [CWF_CREATE_ONLY, UOI_NAME, TokenUser, SDDL_REVISION_1] = [1, 2, 1, 1];

const user32 = library('user32.dll');
const currentStation = user32('intptr_t GetProcessWindowStation()');
const enterStation = user32('int SetProcessWindowStation(intptr_t station)');
const createStation = user32('intptr_t CreateWindowStationW(str16 name, uint32_t flags, uint32_t access, void *sa)');
const createDesktop = user32(
  'intptr_t CreateDesktopExW(str16 name, void *, void *, uint32_t flags, uint32_t access, void *sa, uint32_t heapKb, void *)',
);
const describe = user32('int GetUserObjectInformationW(intptr_t object, int kind, void *out, uint32_t room, void *)');
const readToken = advapi32('int GetTokenInformation(intptr_t token, int kind, void *out, uint32_t room, void *used)');
const sidToText = advapi32('int ConvertSidToStringSidW(intptr_t sid, void *text)');
const parseDescriptor = advapi32(
  'int ConvertStringSecurityDescriptorToSecurityDescriptorW(str16 text, uint32_t revision, void *descriptor, void *)',
);

function nameOf(station: Handle): string {
  const name = Buffer.alloc(512);
  checked(describe(station, UOI_NAME, name, name.length, null));
  return name.toString('utf16le').split('\0')[0]!;
}

function sidOf(token: Handle): string {
  const user = Buffer.alloc(256);
  checked(readToken(token, TokenUser, user, user.length, new Uint32Array(1)));
  const text = handleFrom((out) => checked(sidToText(user.readBigInt64LE(), out)));
  const sid = koffi.decode(BigInt(text), 'char16_t', -1) as string;
  localFree(text);
  return sid;
}

/** Another account may not use the service's window station, so it gets one that admits only itself and SYSTEM. */
function createForAccount(name: string, token: Handle): string {
  const rights = `D:P(A;;GA;;;SY)(A;;GA;;;${sidOf(token)})`;
  const descriptor = handleFrom((out) => checked(parseDescriptor(rights, SDDL_REVISION_1, out, null)));
  // SECURITY_ATTRIBUTES: its size, the descriptor, and that the handle is not inherited.
  const attributes = BigInt64Array.of(24n, BigInt(descriptor), 0n);
  const own = currentStation();
  try {
    // A desktop is made in the caller's window station.
    checked(enterStation(checked(createStation(name, CWF_CREATE_ONLY, GENERIC_ALL, attributes))));
    checked(createDesktop(name, null, null, 0, GENERIC_ALL, attributes, heapKb, null));
    return `${name}\\${name}`;
  } finally {
    enterStation(own);
    localFree(descriptor);
  }
}

function createForRunner(name: string): string | null {
  const station = nameOf(currentStation());
  // This one has a large heap, and is where the owner expects a task's windows.
  if (station.toLowerCase() === 'winsta0') return null;
  checked(createDesktop(name, null, null, 0, GENERIC_ALL, null, heapKb, null));
  return `${station}\\${name}`;
}

/**
 * Makes a desktop for the tasks of the token's account, or of the runner's own, which lasts as long as the runner.
 * Returns its name as STARTUPINFO takes it: null is the runner's desktop, and an empty name that of the account's logon.
 */
export function createTaskDesktop(token: Handle | null): string | null {
  const name = `Drover-${randomUUID()}`;
  try {
    return token === null ? createForRunner(name) : createForAccount(name, token);
  } catch (error) {
    // Most nodes never fill the small desktop, so this must not stop their tasks.
    console.error(`Tasks get no desktop of their own, so only about 110 can run at once: ${messageOf(error)}.`);
    return token === null ? null : '';
  }
}
