import type { OutboxStatus, WaitingMail } from '../../../contract/api/mail.ts';
import { messageOf } from '../../../model/refusal.ts';
import type { Services } from '../../kernel/index.ts';
import type { Connection } from '../../kernel/store/connection.ts';

export interface Message {
  /** Empty for the webhook. */
  to: string[];
  subject: string;
  body: string;
}

/** A way to deliver messages. */
export interface Channel {
  readonly name: 'mail' | 'webhook';
  /** Why the settings do not allow anything to be sent, as a sentence. Empty if they do. */
  readonly configError: string;
  send(message: Message): Promise<void>;
  /** Whether the receiver has rejected this message for good. */
  isPermanentFailure(error: unknown): boolean;
}

type StoredMail = WaitingMail & { body: string };

const maxWaiting = 10_000;
const maxTries = 15;
const nouns = { mail: 'Mail', webhook: 'An alert for the webhook' };
const columns = 'id, recipients, subject, tries, due_time AS dueTime, failure';

/** From a second to four hours, which gives a message about a day. */
function delayAfter(tries: number): number {
  return Math.min(1000 * 3 ** (tries - 1), 4 * 3_600_000);
}

/**
 * A message is stored in the transaction that causes it, sent one at a time, and deleted once it has been accepted.
 * Each channel has an outbox of its own, so that a receiver that hangs does not delay the other.
 */
export class Outbox {
  readonly #services: Services;
  readonly #cluster: Connection;
  readonly #channel: Channel;
  #count: number;
  #sending = false;
  #timer: NodeJS.Timeout | undefined;
  #lastWarning = '';

  constructor(services: Services, channel: Channel) {
    this.#services = services;
    this.#cluster = services.store.cluster;
    this.#channel = channel;
    this.#count =
      this.#cluster.column<number>('SELECT count(*) FROM mail_outbox WHERE channel = ?').get(channel.name) ?? 0;
    services.journal.signal.addEventListener('abort', () => clearTimeout(this.#timer));
    services.clock.events.on('clockStepped', ({ from, to }) => this.#moveDueTimes(Math.round(to - from)));
    this.#wakeIn(0);
  }

  get count(): number {
    return this.#count;
  }

  get status(): OutboxStatus {
    const oldest = this.#cluster.statement<WaitingMail>(
      `SELECT ${columns} FROM mail_outbox WHERE channel = ? ORDER BY id LIMIT 100`,
    );
    return { waiting: oldest.all(this.#channel.name), waitingCount: this.#count };
  }

  /** Call within a change. Returns false if the outbox is full, and the message is not `urgent`. */
  add({ to, subject, body }: Message, urgent: boolean = false): boolean {
    if (this.#count >= maxWaiting && !urgent) {
      this.#warn('Mail is being dropped, because too much waits.');
      return false;
    }
    this.#cluster
      .statement('INSERT INTO mail_outbox (channel, recipients, subject, body, due_time) VALUES (?, ?, ?, ?, ?)')
      .run(this.#channel.name, to.join(), subject, body, this.#services.journal.now);
    this.#count++;
    this.#changed();
    return true;
  }

  /** Call within a change of the channel's settings, which may have fixed what made sending fail. */
  retryNow(): void {
    this.#cluster
      .statement('UPDATE mail_outbox SET due_time = min(due_time, ?) WHERE channel = ?')
      .run(this.#services.journal.now, this.#channel.name);
    this.#changed();
  }

  /** Call within a change. */
  clear(): void {
    this.#cluster.statement('DELETE FROM mail_outbox WHERE channel = ?').run(this.#channel.name);
    this.#count = 0;
    this.#changed();
  }

  /** Keeps the pauses between tries as long as they were, or a clock that is set back would hold every message up. */
  #moveDueTimes(byMs: number): void {
    this.#cluster
      .statement('UPDATE mail_outbox SET due_time = due_time + ? WHERE channel = ?')
      .run(byMs, this.#channel.name);
    this.#changed();
  }

  #changed(): void {
    this.#services.changes.announce(this.#channel.name);
    this.#wakeIn(0);
  }

  /** A timer never fires inside a transaction, so only what is committed is sent. */
  #wakeIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#sendNext(), Math.min(ms, delayAfter(maxTries)));
  }

  async #sendNext(): Promise<void> {
    const { journal } = this.#services;
    if (this.#sending || journal.signal.aborted || this.#channel.configError) return;
    const mail = this.#cluster
      .statement<StoredMail>(`SELECT ${columns}, body FROM mail_outbox WHERE channel = ? ORDER BY due_time, id LIMIT 1`)
      .get(this.#channel.name);
    // On a full disk a sent message could not be deleted, and would be sent again.
    if (!mail || journal.isDiskFull) return;
    if (mail.dueTime > Date.now()) return this.#wakeIn(mail.dueTime - Date.now());
    this.#sending = true;
    const error = await this.#channel
      .send({ ...mail, to: mail.recipients.split(',') })
      .catch((cause: unknown) => cause);
    journal.post(() => {
      this.#sending = false;
      this.#recordTry(mail, error);
      this.#changed();
    });
  }

  /** `error` is undefined if the receiver accepted the message. */
  #recordTry({ id, recipients, tries }: StoredMail, error: unknown): void {
    const noun = nouns[this.#channel.name];
    if (error && !this.#channel.isPermanentFailure(error) && tries + 1 < maxTries) {
      this.#cluster
        .statement('UPDATE mail_outbox SET tries = tries + 1, due_time = ?, failure = ? WHERE id = ?')
        .run(this.#services.journal.now + delayAfter(tries + 1), messageOf(error), id);
      return this.#warn(`${noun} could not be sent, and will be tried again: ${messageOf(error)}`);
    }
    this.#count -= this.#cluster.statement('DELETE FROM mail_outbox WHERE id = ?').run(id).changes;
    if (error) this.#warn(`${noun}${recipients && ` to ${recipients}`} was given up: ${messageOf(error)}`);
    else this.#lastWarning = '';
  }

  #warn(message: string): void {
    if (message !== this.#lastWarning) this.#services.host.log.write('Warning', message);
    this.#lastWarning = message;
  }
}
