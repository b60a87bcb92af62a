import { existsSync } from 'node:fs';
import { runService } from '../../host/run-service.ts';
import { RunnerRecord } from '../runner-record.ts';
import { serveControl } from './control-server.ts';
import { startNodeManager } from './node-manager.ts';

const folderCheckMs = 1000;

await runService('manager', async (context) => {
  await serveControl(context, await startNodeManager(context));
  // Without its data folder nobody could ask the manager to stop.
  setInterval(() => {
    if (existsSync(context.folder.file('manager.lock'))) return;
    // A runner that was started since then has made the folder again, for a record that would keep it alive.
    if (existsSync(context.folder.file('runners')))
      for (const record of RunnerRecord.all(context.folder)) record.remove();
    process.exit(0);
  }, folderCheckMs);
});
