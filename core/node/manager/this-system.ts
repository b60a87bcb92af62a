import type { System } from '../system.ts';

export const { system }: { system: System } = await (process.platform === 'win32'
  ? import('../windows/system.ts')
  : import('../linux/system.ts'));
