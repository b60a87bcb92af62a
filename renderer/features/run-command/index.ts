import Terminal from '@mui/icons-material/Terminal';
import { actionsOn } from '../../app/actions.ts';
import { openDialog } from '../../app/dialogs.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { jobSubject } from '../jobs/subject.ts';
import { nodeChoices } from '../nodes/node-choices.ts';
import { namesOf, nodeSubject } from '../nodes/subject.ts';

const CommandForm = deferred(() => import('./command-form.tsx'));
const CommandOutput = deferred(() => import('./command-output.tsx'));

const permission = 'administer';

export const runCommand: Feature = {
  actions: [
    ...actionsOn(nodeSubject, [
      {
        id: 'node.runCommand',
        label: 'Run Command…',
        icon: Terminal,
        section: 'run',
        permission,
        run: async (nodes) => openDialog(CommandForm, { choices: await nodeChoices(namesOf(nodes)) }),
      },
    ]),
    ...actionsOn(jobSubject, [
      {
        id: 'job.commandOutput',
        label: 'Output by Node',
        icon: Terminal,
        section: 'pivot',
        permission,
        single: true,
        appliesTo: ({ type }) => type === 'Admin',
        run: ([job]) => openDialog(CommandOutput, { jobId: job.id }),
      },
    ]),
  ],
};
