import { existsSync } from 'node:fs';
import { runService } from '../../host/run-service.ts';
import { serveControl } from './control-server.ts';
import { startNodeManager } from './node-manager.ts';

const folderCheckMs = 1000;

await runService('manager', async (context) => {
  await serveControl(context, await startNodeManager(context));
  // Without its data folder nobody could ask the manager to stop.
  setInterval(() => {
    if (!existsSync(context.folder.file('manager.lock'))) process.exit(0);
  }, folderCheckMs);
});
