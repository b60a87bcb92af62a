import type { Slot } from '../../contract/node-protocol.ts';

const mpiexec = /(?:^|[\s"'/\\;&|(])mpi(?:exec|run)(?:\.\w+)?"?\s(.*)/is;
const wordOrOperator = /(?:"[^"]*"|'[^']*'|[^\s"';&|])+|[;&|\n]/g;
const optionName = /^(?:--?|\/(?=\w+$))(.+)/;

/** Every other option of MPICH, Open MPI and MS-MPI is taken to have one value. */
const switches =
  /^(l|v|q|g?env(all|none)|verbose|quiet|lines|a|affinity|exitcodes|unicode|nolocal|(no-?)?oversubscribe|allow-run-as-root|use-hwthread-cpus|prepend-rank|print-all-exitcodes|(tag|timestamp)-output|report-bindings|(en|dis)able-.*|display-(map|allocation))$/;
const withTwoValues = /^(g?env|g?mca|prtemca|pmixmca)$/;

/** The options that stand before the program, since what follows it is the program's own. */
function optionsBeforeProgram(words: string[]): Map<string, string> {
  const options = new Map<string, string>();
  for (let at = 0; at < words.length; at++) {
    const name = optionName.exec(words[at]!)?.[1];
    if (name === undefined) break;
    const value = words[at + 1] ?? '';
    if (switches.test(name) || name.includes('=') || value.startsWith('-')) continue;
    options.set(name, value);
    // Intel's form, -genv NAME=VALUE, is one word.
    at += withTwoValues.test(name) && !value.includes('=') ? 2 : 1;
  }
  return options;
}

function countIn(options: Map<string, string>, names: string[]): number | undefined {
  const text = names.map((name) => options.get(name)).find((value) => /^[1-9]\d*$/.test(value ?? ''));
  return text === undefined ? undefined : Number(text);
}

/**
 * How many threads each of a task's processes should start, where it has `cores` on this node. MPI ranks inherit the
 * number, so the cores are divided among them. Unless the command says otherwise, there is a rank for each core.
 */
export function threadsPerRank(commandLine: string, slot: Slot, cores: number): number {
  if (cores === 1) return 1;
  const rest = mpiexec.exec(commandLine)?.[1];
  if (rest === undefined) return slot.length > 1 ? 1 : cores;
  const options = optionsBeforeProgram(rest.replaceAll('\\\n', ' ').match(wordOrOperator) ?? []);
  const inAll = countIn(options, ['n', 'np']) ?? Infinity;
  const onEachNode = countIn(options, ['ppn', 'npernode', 'N', 'cores']) ?? Math.ceil(inAll / slot.length);
  return Math.max(1, Math.floor(cores / onEachNode));
}
