import path from 'node:path';
import { usageError } from '../parsing/errors.ts';
import type { Session } from './cmdlet.ts';
import { parameter, type Values } from './parameters.ts';

export const fileParameters = {
  Path: parameter('string', { mandatory: true }),
  Force: parameter('switch', { help: 'Replaces a file that exists.' }),
};

export async function save(content: string, given: Values<typeof fileParameters>, session: Session): Promise<void> {
  const [files, { Path = '', Force }] = [await session.files(), given];
  await files.makeFolder(path.dirname(files.resolve(Path)));
  if (files.identity(Path) === null) await files.create(Path, content);
  else if (Force) await files.replace(Path, content);
  else throw usageError(`${files.resolve(Path)} exists. To replace it, add -Force.`);
}
