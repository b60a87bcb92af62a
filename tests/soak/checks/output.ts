import type { TaskDetail } from '../../../core/contract/api/tasks.ts';
import type { Ledger, Run } from '../ledger.ts';
import type { Site } from '../site.ts';

const gapNote = /\n\[Drover lost (\d+) bytes? of output here, to a restore or a damaged database\.\]\n/;

interface Output {
  text: string;
  isCut: boolean;
}

async function outputOf({ api }: Site, { jobId, task, subtask }: TaskDetail): Promise<Output> {
  for (let text = ''; ;) {
    const range = await api('tasks.output', { jobId, task, subtask: subtask ?? undefined, offset: text.length });
    text += atob(range.base64);
    if (text.length >= range.size) return { text, isCut: range.cut };
  }
}

/** Puts back what the notes of a restore say is missing, which gives the right text only if their counts are exact. */
function withGapsFilled(kept: string, written: string): string {
  const fill = (text: string, piece: string, index: number): string =>
    text + (index % 2 === 0 ? piece : written.slice(text.length, text.length + Number(piece)).padEnd(Number(piece)));
  return kept.split(gapNote).reduce(fill, '');
}

function faultAgainst(site: Site, ledger: Ledger, { text, isCut }: Output, run: Run, lines: number): string | null {
  if (run.endedAt === null) return 'reads as Finished, and never reached its end';
  const written = `${[run.id, ...Array.from({ length: lines }, (_, index) => index + 1)].join('\n')}\n`;
  if (!isCut) return text === written ? null : 'has not the output of its last run';
  const hasGap = gapNote.test(text);
  if (hasGap && !ledger.restores.some(({ headLostAt }) => run.startedAt < headLostAt))
    return 'lost output to a restore that came before it';
  const filled = withGapsFilled(text, written);
  if (hasGap && filled === written) return null;
  if (!site.machines.find(({ name }) => name === run.node)?.diskWasFull)
    return 'had its output cut on a disk with room';
  return written.startsWith(filled) ? null : 'has cut output that its last run did not write';
}

/**
 * For a Finished sub-task. The output names its run, so this also shows that no run followed the one whose end was
 * recorded, other than those of a head that was then lost.
 */
export async function faultOfOutput(site: Site, ledger: Ledger, task: TaskDetail, runs: Run[]): Promise<string | null> {
  if (runs.length === 0) return 'reads as Finished, and never ran';
  const output = await outputOf(site, task);
  const hasGap = gapNote.test(output.text);
  site.count('outputs with a gap from a restore', Number(hasGap));
  site.count('outputs cut by a full disk', Number(output.isCut && !hasGap));
  const lastRemembered = runs.findLastIndex(({ startedAt }) => !ledger.mayBeForgotten(startedAt));
  const lines = Number(task.commandLine.split(' ').at(-2));
  const faults = runs.slice(Math.max(lastRemembered, 0)).map((run) => faultAgainst(site, ledger, output, run, lines));
  return faults.includes(null) ? null : faults.at(-1)!;
}
