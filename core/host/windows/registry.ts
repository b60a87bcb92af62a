import { advapi32, WindowsError, type Handle } from './library.ts';
import { wide } from './wide.ts';

export const localMachine: Handle = 0x8000_0002 | 0;

const [REG_EXPAND_SZ, REG_DWORD] = [2, 4];
const setKeyValue = advapi32(
  'int RegSetKeyValueW(intptr_t root, str16 key, str16 name, uint32_t type, void *value, uint32_t bytes)',
);

/** Makes the key if it is missing. */
export function setRegistryValue(root: Handle, key: string, name: string, value: string | number): void {
  const [type, bytes] = typeof value === 'string' ? [REG_EXPAND_SZ, wide(value)] : [REG_DWORD, Uint32Array.of(value)];
  const code = setKeyValue(root, key, name, type, bytes, bytes.byteLength);
  if (code !== 0) throw new WindowsError(code);
}
