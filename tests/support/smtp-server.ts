import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';

export interface Received {
  recipients: string[];
  /** The user and the password, with a colon between. */
  login: string;
  /** Headers and body, with their lines unfolded. */
  text: string;
}

/** Enough of SMTP to take mail on loopback. It knows no mailbox named nobody. */
export class TestSmtpServer {
  readonly received: Received[] = [];
  address = '';
  /** While true it turns every caller away, for now. */
  busy = false;

  serve(socket: Socket): void {
    const reply = (text: string): boolean => socket.write(`${text}\r\n`);
    const mail: Received = { recipients: [], login: '', text: '' };
    let inData = false;
    socket.on('error', () => {});
    if (this.busy) return void socket.end('421 Try later\r\n');
    reply('220 Ready');
    const lines = createInterface({ input: socket, crlfDelay: Infinity }).on('error', () => {});
    lines.on('line', (line: string) => {
      if (inData && line !== '.') mail.text += `${line}\n`;
      else if (inData) {
        inData = false;
        this.received.push({ ...mail, text: mail.text.replaceAll(/=\n|\n(?= )/g, '') });
        reply('250 Taken');
      } else if (line.startsWith('EHLO')) reply('250-Hello\r\n250 AUTH PLAIN');
      else if (line.startsWith('AUTH PLAIN')) {
        mail.login = Buffer.from(line.slice(11), 'base64').toString().split('\0').slice(1).join(':');
        reply('235 Welcome');
      } else if (line.startsWith('RCPT')) {
        mail.recipients.push(line.slice(9, -1));
        reply(line.includes('<nobody@') ? '550 No such mailbox' : '250 OK');
      } else if (line === 'DATA') {
        inData = true;
        reply('354 Go on');
      } else reply(line === 'STARTTLS' ? '502 No TLS here' : '250 OK');
    });
  }

  get subjects(): string[] {
    return this.received.map(({ text }) => /^Subject: (.*)/m.exec(text)?.[1] ?? '');
  }
}

export async function anSmtpServer(): Promise<TestSmtpServer> {
  const smtp = new TestSmtpServer();
  const server = createServer((socket) => smtp.serve(socket)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  smtp.address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return smtp;
}
