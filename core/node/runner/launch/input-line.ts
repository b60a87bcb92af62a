import type { Launch } from '../../../contract/node-protocol.ts';
import {
  fillCommandLine,
  fillPath,
  hasPlaceholder,
  namePartsOf,
  variablesUsedBy,
} from '../../../formats/placeholders.ts';
import { thisPlatform } from '../../../host/installation.ts';
import { inputVariable } from '../../../model/variables/paths.ts';
import type { Environment } from './environment.ts';

export function pathsHavePlaceholder({ workDirectory, stdin, stdout, stderr }: Launch): boolean {
  return [workDirectory, stdin, stdout, stderr].some(hasPlaceholder);
}

/** The launch with a step's line in place of its placeholders. The variables that this takes are set in the environment. */
export function withInput(launch: Launch, line: string, environment: Environment): Launch {
  const parts = namePartsOf(line, thisPlatform);
  const filled = {
    commandLine: fillCommandLine(launch.commandLine, parts, thisPlatform),
    workDirectory: fillPath(launch.workDirectory, parts),
    stdin: fillPath(launch.stdin, parts),
    stdout: fillPath(launch.stdout, parts),
    stderr: fillPath(launch.stderr, parts),
  };
  environment.set(inputVariable, line);
  environment.setAll(variablesUsedBy(Object.values(filled), parts));
  return { ...launch, ...filled };
}
