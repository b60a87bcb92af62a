import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inConsoleWords, rewordAdvice } from '../../renderer/api/advice.ts';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';

const command =
  /"(drover|job|task|node|cluscfg|clusrun|jobtemplate) [a-z]|\b([Aa]dd|with|See) --[a-z]|\b([Uu]se|with|[Aa]dd) \/[a-z]+:/;

/** The console has nothing for these, or is never told them. */
const needsAShell =
  /"drover (start|restart|stop|status|console|login|restore( FILE --replace)?"|restore --release" on)|runs "drover token release"|"cluscfg setcreds"|Add --(replace|user)|with --name|with \/user:/;

test('no advice of the head names a command where the console has an action', () => {
  const files = globSync('core/{head,model,formats,scheduler}/**/*.ts').filter((file) => !file.endsWith('.test.ts'));
  const advice = files
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .filter((line) => command.test(line) && !/^\s*(\/\/|\/?\*)/.test(line));
  expect(advice.length).toBeGreaterThan(20);
  expect(advice.map(inConsoleWords).filter((line) => command.test(line) && !needsAShell.test(line))).toEqual([]);
});

test("what users typed is not taken for the head's advice", () => {
  const message = 'Stop. See "job list".';
  const job = () => ({ name: message, settings: { variables: { message } } });
  expect(rewordAdvice('jobs.get', { ...job(), warnings: [message] })).toEqual({ ...job(), warnings: ['Stop.'] });
  expect(rewordAdvice('jobs.get', { refusal: { message } })).toEqual({ refusal: { message: 'Stop.' } });
  expect(rewordAdvice('cluster.environment', { message })).toEqual({ message });
});

test("a node's failure names the console's action, and on the command line the command", async (context) => {
  const cluster = await aCluster();
  await cluster.api('nodeTemplates.create', { name: 'Broken', steps: [{ type: 'command', commandLine: 'false' }] });
  await cluster.api('nodes.assignTemplate', { names: ['HEAD'], template: 'Broken' });
  const ui = await aBrowserConsole(context, cluster);

  await ui.goTo('Node Management');
  await ui.row('Nodes', 'HEAD').click();
  await ui.detail.getByText('Fix that, then run Retry Provisioning.').first().waitFor();
  expect((await cluster.shell('drover node view HEAD')).stdout).toContain('run "drover node retry HEAD"');
});
