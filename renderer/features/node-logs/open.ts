import { api } from '../../api/call.ts';
import { openDialog } from '../../app/dialogs.ts';
import { deferred } from '../../ui/deferred.tsx';

const LogSettingsForm = deferred(() => import('./log-settings.tsx'));

/** The form starts with the first node's settings. */
export async function editLogSettings(nodes: string[]): Promise<void> {
  openDialog(LogSettingsForm, { nodes, settings: await api('logs.settings', { node: nodes[0] ?? '' }) });
}
