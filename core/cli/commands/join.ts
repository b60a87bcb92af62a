import { command } from '../command.ts';
import { nodeOptions, nodeSettings } from './start-stop.ts';

export const join = command({
  summary: 'Make this machine a node of the cluster that invited it.',
  notes: [
    '`drover node invite` on the head node prints the invitation. This returns when the node is provisioned, and keeps a log in the HPCSetupLogs folder of DROVER_HOME.',
  ],
  operands: ['INVITATION...'],
  options: nodeOptions,
  examples: ['drover join "$INVITATION" --name NODE01'],
  async run({ operands, options, show }, context) {
    const { cluster, name, state } = await (await context.services()).join(operands.join(''), nodeSettings(options));
    await show({ cluster, name, state }, () => [`Node ${name} is in the cluster ${cluster}, and is ${state}.`]);
  },
});
