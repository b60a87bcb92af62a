import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { gate, openGate, upTo } from '../support/tasks.ts';

test("a job's results are followed in order, each on lines of its own, and saved byte for byte", async (context) => {
  const cluster = await aCluster();
  await cluster.submit([
    { commandLine: String.raw`printf 'step *\r'`, sweep: upTo(3) },
    { commandLine: `${gate('go')}; echo last`, stdout: 'out.txt' },
  ]);
  const ui = await aBrowserConsole(context, cluster);
  await ui.row('Jobs', 'Running').click();
  await ui.page.getByRole('tab', { name: 'Results' }).click();
  const results = ui.page.getByRole('log', { name: 'Output' });
  await expect.poll(() => results.innerText()).toBe('step 1\nstep 2\nstep 3');
  await Promise.all([ui.page.waitForEvent('download'), ui.page.getByRole('button', { name: 'Save Results' }).click()]);
  await ui.page.getByText('The saved results are incomplete. Job 1 is still Running.').waitFor();
  openGate(cluster, 'go');
  await expect.poll(() => results.innerText()).toMatch(/3\nlast$/);
  await ui.expectAccessible();
  const [download] = await Promise.all([
    ui.page.waitForEvent('download'),
    ui.page.getByRole('button', { name: 'Save Results' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('step 1\rstep 2\rstep 3\rlast\n');
});
