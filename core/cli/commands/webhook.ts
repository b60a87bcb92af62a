import { webhookFormatHelp, webhookFormats } from '../../model/webhook.ts';
import { command, type CommandGroup } from '../command.ts';
import { prose, timeText, viewLines, type Field } from '../output/layout.ts';
import { oneOf } from '../parsing/options.ts';

const status = command({
  summary: 'Show where alerts are posted, and which wait.',
  examples: ['drover webhook status'],
  async run({ show }, { api }) {
    const found = await api('webhook.status', {});
    const { target } = found;
    const waiting = found.waiting.map(({ id, subject, dueTime, failure }): Field => [
      `Message ${id}`,
      prose(`${subject}\ndue ${timeText(dueTime)}\n${failure}`.trimEnd()),
    ]);
    await show(found, () =>
      viewLines([
        ['Webhook', target ? `${target.origin}, in the format ${target.format}` : 'Not set'],
        ['Waiting', found.waitingCount],
        ...waiting,
      ]),
    );
  },
});

const set = command({
  summary: 'Store the URL that alerts are posted to.',
  notes: ['The URL is often a secret, so it is asked for, or read from standard input. It cannot be read back.'],
  extraOperand: 'The URL is often a secret, so leave it off the command line. It is asked for, or you can pipe it in.',
  options: { format: oneOf(webhookFormats, `${webhookFormatHelp} Unset, Slack.`) },
  examples: ['drover webhook set --format Teams'],
  async run({ options: { format }, show }, context) {
    const input = await context.input();
    const url = input.isTerminal ? await input.ask('URL: ', true) : await input.all();
    const stored = await context.api('webhook.set', { url, format });
    await show(stored, () => [`Alerts are posted to ${stored.target?.origin}. Try it with "drover webhook test".`]);
  },
});

const remove = command({
  summary: 'Post no more alerts, and drop those that wait.',
  examples: ['drover webhook remove'],
  run: (_, { api }) => api('webhook.remove', {}),
});

const test = command({
  summary: 'Post a message now.',
  examples: ['drover webhook test'],
  async run({ show }, { api }) {
    const sent = await api('webhook.test', {});
    await show(sent, () => [`${sent.origin} took the message. Check that it shows there.`]);
  },
});

export const webhook: CommandGroup = {
  summary: 'Post alerts about nodes and backups to Slack, Teams or another receiver.',
  commands: { status, set, remove, test },
};
