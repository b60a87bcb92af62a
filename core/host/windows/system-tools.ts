import path from 'node:path';

/** By number, since their names follow the language of Windows. */
export const accounts = {
  system: '*S-1-5-18',
  administrators: '*S-1-5-32-544',
  everyoneAndAllUsers: ['*S-1-1-0', '*S-1-5-11', '*S-1-5-32-545'],
};

/** By its full path: Windows would look in the working folder first. */
export function systemTool(program: string): string {
  return path.join(process.env['SystemRoot'] ?? String.raw`C:\Windows`, 'System32', program);
}

/** The words with which icacls admits only the system, administrators and `others`, to a folder and all that it will hold. */
export function admitOnly(others: string[] = []): string[] {
  const admitted = [accounts.system, accounts.administrators, ...others];
  return ['/inheritance:r', '/grant:r', ...admitted.map((account) => `${account}:(OI)(CI)F`)];
}
