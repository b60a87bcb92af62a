import { setTimeout as sleep } from 'node:timers/promises';
import { runService } from '../host/run-service.ts';
import { Head } from './head.ts';
import { originOf, serveConsole } from './web/console-server.ts';
import { serveLocally } from './web/local-server.ts';

const replyTimeMs = 20;

await runService('head', async (host) => {
  const exit = async (): Promise<void> => {
    await sleep(replyTimeMs);
    await head.close();
    process.exit(0);
  };
  const head = new Head(host, { consoleOrigin: () => originOf(consoleServer), exit: () => void exit() });
  const consoleServer = await serveConsole(head, host);
  await serveLocally(head, host);
  process.once('SIGTERM', () => void exit());
});
