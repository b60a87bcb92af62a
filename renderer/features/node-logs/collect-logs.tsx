import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import { counted } from '../../../core/model/wording.ts';
import { fromBase64 } from '../../api/base64.ts';
import { api } from '../../api/call.ts';
import { saveFile } from '../../app/files.ts';
import { showToast } from '../../app/toasts.ts';
import { Fields } from '../../ui/form/fields.tsx';
import { FormDialog } from '../../ui/form/form-dialog.tsx';
import { useForm, valuesOf } from '../../ui/form/form.ts';
import { Sheet } from '../../ui/layout.tsx';
import { nodesProperty, type NodeChoices } from '../nodes/node-choices.ts';

export default function CollectLogs({ choices }: { choices: NodeChoices }): ReactNode {
  const form = useForm({ nodes: nodesProperty(choices, 'Past 20 nodes, each gives fewer entries.') });

  async function collect(): Promise<void> {
    const { fileName, base64, gaps } = await api('logs.collect', { nodes: choices.get(valuesOf(form).nodes) });
    saveFile(fileName, [fromBase64(base64)]);
    if (gaps.length === 0) return;
    showToast({
      message: `The archive lacks ${counted(gaps.length, 'log')}, which it lists. ${gaps[0]}`,
      failure: true,
    });
  }

  return (
    <FormDialog title="Collect Logs" size="medium" submitLabel="Save Archive" onSubmit={collect}>
      <Sheet>
        <Typography>
          One zip file with the operations and event logs, and each node&apos;s service, setup and provisioning logs.
          Passwords, keys and the output of tasks are left out. The names of nodes, users and paths stay.
        </Typography>
        <Fields form={form} />
      </Sheet>
    </FormDialog>
  );
}
