import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { anInvitation } from '../support/nodes.ts';
import { printed } from '../support/shell-checks.ts';

const listing = 'cd "$DROVER_HOME"; find . -printf "%p %m %s %T@\\n" | sort';

test('a folder that holds other files is left as it is', async () => {
  const cluster = aStoppedCluster();
  await printed(
    cluster,
    `mkdir -p "$DROVER_HOME/bin"; cd "$DROVER_HOME"; chmod 755 .; echo mine > bin/job; echo '{"name":"app"}' > settings.json`,
  );
  const before = await printed(cluster, listing);
  for (const command of ['env', 'start', 'console --browser', 'join drover1.x']) {
    expect(await cluster.shell(`drover ${command}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is not a data folder and holds other files'),
    });
  }
  await printed(cluster, 'drover stop');
  expect(await printed(cluster, listing)).toBe(before);
});

test.skipIf(process.getuid() !== 0)("another account's folder is left as it is (needs root)", async () => {
  const cluster = aStoppedCluster();
  await printed(cluster, 'mkdir -m 755 "$DROVER_HOME"; chown nobody "$DROVER_HOME"');
  const before = await printed(cluster, listing);
  for (const command of ['env', 'start'])
    expect((await cluster.shell(`drover ${command}`)).stderr).toContain('belongs to another account');
  expect(await printed(cluster, listing)).toBe(before);
});

test('an empty folder is taken, and so is a data folder of 0.1.0, which has no marker', async () => {
  const cluster = aStoppedCluster();
  const unmark = 'rm "$DROVER_HOME/.drover"';
  await printed(
    cluster,
    `set -e; mkdir -p "$DROVER_HOME/lost+found"; drover env; ${unmark}; drover start; drover stop`,
  );
  await printed(cluster, 'set -e; rm -r "$DROVER_HOME"/{bin,HPCSetupLogs}; drover start');
  expect(await printed(cluster, 'stat -c %a "$DROVER_HOME"')).toBe('700\n');
});

test('the console of somebody who is logged in to a head is that head, and no cluster is started', async () => {
  const cluster = await aCluster();
  await anInvitation(cluster);
  const { address, fingerprint } = await cluster.api('network.status', {});
  await printed(
    cluster,
    'echo long-enough-secret | drover user add analyst --role User --run-as daemon --password-stdin',
  );
  const client = aStoppedCluster();
  await printed(
    client,
    `echo long-enough-secret | drover login ${address} --user analyst --fingerprint ${fingerprint} --password-stdin`,
  );
  for (const command of ['drover console --browser', 'drover console', `CCP_SCHEDULER=${address} drover console`])
    expect(await printed(client, command)).toContain(`https://${address}/#code=`);
  expect((await client.shell('drover console /scheduler:elsewhere')).stderr).toContain('drover login');
  await printed(client, `drover logout ${address}`);
  expect((await client.shell('drover console')).stderr).toContain('drover login');
  expect(existsSync(client.folder.path)).toBe(false);
});
