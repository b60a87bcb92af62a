import { draftOf } from '../../../formats/soap.ts';
import { writeXml, type XmlDraft, type XmlElement } from '../../../formats/xml.ts';
import { ServiceLog } from '../../../host/logs/service-log.ts';
import type { LogLevel } from '../../../model/log-entry.ts';

const maxEntryLength = 16_000;
/** Variables and data staging often carry credentials too. */
const secretElements = /(^|:)(\w*password\w*|credential|security|environment|datastaging)$/i;

function withoutSecrets({ name, attributes, content = [] }: XmlDraft): XmlDraft {
  if (secretElements.test(name)) return { name, attributes, content: '(not logged)' };
  return { name, attributes, content: typeof content === 'string' ? content : Array.from(content, withoutSecrets) };
}

/** The service's trace log and message log, in the same folder as the head's log. */
export class ProfileLogs {
  readonly #trace: ServiceLog;
  readonly #messages: ServiceLog;
  readonly #headLog: ServiceLog;
  readonly #traceLevel: () => number;

  constructor(headLog: ServiceLog, traceLevel: () => number) {
    this.#trace = new ServiceLog(headLog.folder, 'basic-profile');
    this.#messages = new ServiceLog(headLog.folder, 'basic-profile-messages');
    this.#headLog = headLog;
    this.#traceLevel = traceLevel;
  }

  trace(level: LogLevel, text: string): void {
    this.#current(this.#trace).write(level, text.slice(0, maxEntryLength));
  }

  /** Takes the body alone, so that the header with the caller's password never comes here. */
  message(heading: string, body: XmlElement | XmlDraft): void {
    const log = this.#current(this.#messages);
    if (!log.writes('Trace')) return;
    const text = writeXml(withoutSecrets('children' in body ? draftOf(body) : body));
    log.write('Trace', `${heading}${text.slice(text.indexOf('\n'), maxEntryLength).trimEnd()}`);
  }

  /** An administrator may move the logs, or change the level, at any time. */
  #current(log: ServiceLog): ServiceLog {
    return log.configure({ folder: this.#headLog.folder, traceLevel: this.#traceLevel() });
  }
}
