/** What a task for Windows would get wrong on a Linux node without failing, so that its results would be lost. */
import type { Launch } from '../../../contract/node-protocol.ts';
import { outputStreams } from '../../../model/output-streams.ts';
import { isBuiltIn } from '../../../model/variables/built-in.ts';

/** One letter between percent signs is more likely a format, as in `date +%H%M`. */
const references = /%(?=(\w{2,})%)/g;
/** Such a command passes %NAME% on, for the paths and variables of another task. */
const setsUpTask = /\b(job|task) +(new|submit|add|modify|requeue)\b/;
/** Such a command was written for bash, and means its percent signs as text, as in `sed "s/%SEED%/$SEED/"`. */
const usesBashVariable = /\$[{(]?[a-z_]/i;
const windowsPath = /\\|^[a-z]:\//i;

function variableFault({ commandLine, environment }: Launch): string | undefined {
  const name = Array.from(commandLine.matchAll(references), (match) => match[1]!).find(
    (each) => isBuiltIn(each) || Object.hasOwn(environment, each),
  );
  if (name === undefined || setsUpTask.test(commandLine) || usesBashVariable.test(commandLine)) return undefined;
  return `bash does not expand %${name}%. Write \${${isBuiltIn(name) ? name.toUpperCase() : name}}`;
}

function outputFault(launch: Launch): string | undefined {
  const file = outputStreams.map((stream) => launch[stream]).find((each) => windowsPath.test(each));
  return file && `${file} is a Windows path. Give the file's path on that node, with / between folders`;
}

export function windowsSyntaxFault(launch: Launch): string | undefined {
  // A working folder that the node lacks sends the job to other nodes, which may run Windows.
  if (/^(\\\\|[a-z]:[\\/])/i.test(launch.workDirectory)) return undefined;
  const fault = outputFault(launch) ?? variableFault(launch);
  return fault && `The task was not started, because its node runs Linux and ${fault}.`;
}
