import { version as number } from '../../host/installation.ts';
import { command } from '../command.ts';

export const version = command({
  summary: 'Print the version of Drover.',
  examples: ['drover --version'],
  run: ({ show }) => show({ version: number }, () => [number]),
});
