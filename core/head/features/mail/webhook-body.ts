import type { WebhookFormat } from '../../../model/webhook.ts';
import { truncated } from '../../../model/wording.ts';
import type { Message } from './outbox.ts';

/** Chat services refuse long messages, and an alert may name thousands of nodes. */
const maxLineLength = 500;
const maxLines = 12;

function shortLines(body: string): string[] {
  const lines = body.split('\n').filter((line) => line !== '');
  const kept = lines.length > maxLines ? [...lines.slice(0, maxLines), '…'] : lines;
  return kept.map((line) => truncated(line, maxLineLength));
}

/** Slack reads what is in angle brackets as a link or a mention, and an alert may quote a program's output. */
function slackText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Unlike a TextBlock, a TextRun is not read as Markdown. */
function cardLine(text: string, weight: 'Bolder' | 'Default'): object {
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text, weight }] };
}

export function webhookBody(format: WebhookFormat, { subject, body }: Omit<Message, 'to'>): object {
  const lines = shortLines(body);
  if (format === 'Slack') return { text: slackText([subject, ...lines].join('\n')) };
  const content = {
    type: 'AdaptiveCard',
    version: '1.2',
    body: [cardLine(subject, 'Bolder'), ...lines.map((line) => cardLine(line, 'Default'))],
  };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}
