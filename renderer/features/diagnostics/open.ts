import type { ResultRow } from '../../../core/contract/api/diagnostics.ts';
import type { TestAlias } from '../../../core/model/diagnostics.ts';
import { openDialog } from '../../app/dialogs.ts';
import { deferred } from '../../ui/deferred.tsx';
import { nodeChoices } from '../nodes/node-choices.ts';

const RunForm = deferred(() => import('./run-form.tsx'));
const RunDialog = deferred(() => import('./run-dialog.tsx'));
const ResultDialog = deferred(() => import('./result-dialog.tsx'));

/** What the form starts with. */
export interface RunDraft {
  tests?: TestAlias[];
  nodes?: string[];
  parameters?: Record<string, unknown>;
}

export async function runDiagnostics(draft: RunDraft = {}): Promise<void> {
  openDialog(RunForm, { ...draft, choices: await nodeChoices(draft.nodes) });
}

export function openRun(runId: number): void {
  openDialog(RunDialog, { runId });
}

export function openResult(result: ResultRow): void {
  openDialog(ResultDialog, { result });
}
