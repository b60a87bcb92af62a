import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';

async function download({ page }, format) {
  await page.getByRole('button', { name: 'Export', exact: true }).click();
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: format }).click(),
  ]);
  return file;
}

async function exported(ui, format) {
  return readFileSync(await (await download(ui, format)).path());
}

test('read a report, open the jobs behind a bar, set a rate and export the bill', async (context) => {
  const cluster = await aCluster();
  await cluster.ended(await cluster.submit([{ commandLine: 'sleep 0.2' }], { name: 'Lift', project: '=Wing' }));
  await cluster.ended(await cluster.submit([{ commandLine: 'false' }], { name: 'Drag', project: 'Hull' }));
  const ui = await aBrowserConsole(context, cluster);
  const { page } = ui;

  await ui.goTo('Charts and Reports', 'Overview');
  await page.getByRole('region', { name: 'Job Throughput' }).getByRole('button', { name: 'Open Report' }).click();
  await ui.choose('Group By', 'Project');
  await ui.choose('Date Range', 'Month');
  await page.getByRole('button', { name: /^Dates/ }).click();
  await page
    .getByRole('button', { name: /has data$/ })
    .last()
    .click();
  await page.getByRole('button', { name: 'View Report' }).click();
  const comparison = page.getByRole('table', { name: 'Comparison' }).locator('tbody tr');
  await expect.poll(() => comparison.allInnerTexts()).toEqual(['=Wing\t1\t0\t0\t1', 'Hull\t0\t1\t0\t1']);
  expect(await ui.accessibilityFaults()).toEqual([]);

  await page.getByRole('img', { name: 'Chart: Comparison by project' }).click({ position: { x: 200, y: 12 } });
  await expect.poll(() => ui.column('Reported Jobs', 'name')).toEqual(['Lift']);
  await ui.dialog.getByText('1 run', { exact: true }).waitFor();
  await ui.press('Close');
  await page.getByRole('button', { name: 'Next Page' }).click();
  await page.getByRole('table', { name: 'Trend' }).waitFor();

  await ui.goTo('Charts and Reports', 'Job Resource Usage');
  await page.getByRole('columnheader', { name: 'Cores held (seconds)' }).waitFor();

  await ui.goTo('Charts and Reports', 'Charge-Back');
  await page.getByRole('button', { name: 'Set Rates' }).click();
  await page.getByLabel('Rate of ComputeNodes').fill('cheap');
  await ui.press('Save');
  await ui.dialog.getByText('"cheap" is not a rate').waitFor();
  await page.getByLabel('Rate of ComputeNodes').fill('36000');
  await ui.press('Save');
  await expect.poll(() => comparison.first().innerText()).toMatch(/^=Wing\t[1-9]/);
  const printed = await cluster.shell('drover report chargeback --range Month --by Project --table bill --csv');
  expect(String(await exported(ui, 'CSV: Bill'))).toBe(printed.stdout);
  expect((await exported(ui, 'PNG')).toString('latin1', 1, 4)).toBe('PNG');
  expect((await exported(ui, 'PDF')).toString('latin1', 0, 5)).toBe('%PDF-');
});

test('a long comparison is exported whole, its jobs add up, and the choices survive a reload', async (context) => {
  const cluster = await aCluster();
  await cluster.api('reports.setRates', { ComputeNodes: 360_000 });
  const projects = 'A A B C D E F G H I J K L M N'.split(' ');
  await Promise.all(
    projects.map(async (project) => cluster.ended(await cluster.submit([{ commandLine: 'true' }], { project }))),
  );
  const ui = await aBrowserConsole(context, cluster);
  const { page } = ui;
  await ui.goTo('Charts and Reports', 'Charge-Back');
  await ui.choose('Date Range', 'Month');
  await ui.choose('Group By', 'Project');
  await page.getByRole('region', { name: 'Comparison by project, 1 to 12 of 14' }).waitFor();
  const drawn = await page.evaluateHandle(() => {
    const texts = [];
    const { prototype } = CanvasRenderingContext2D;
    prototype.fillText = new Proxy(Reflect.get(prototype, 'fillText'), {
      apply: (fillText, pen, given) => (texts.push(given[0]), fillText.apply(pen, given)),
    });
    return texts;
  });
  await exported(ui, 'PNG');
  expect(await drawn.jsonValue()).toEqual(
    expect.arrayContaining([...projects, 'Comparison by project, 13 to 14 of 14']),
  );

  await ui.choose('Project', 'A');
  await expect.poll(() => cluster.api('preferences.get', {})).toMatchObject({ reportGrouping: 'Project' });
  await page.reload();
  const line = page.getByRole('table', { name: 'Comparison' }).locator('tbody tr');
  await expect.poll(() => line.count()).toBe(1);
  expect((await download(ui, 'CSV: Bill')).suggestedFilename()).toMatch(
    /^Charge-Back by Project, \d{4}-\d\d-01 to \d{4}-\d\d-(28|29|30|31), A, Bill\.csv$/,
  );
  const amount = (text) => Number(text.replaceAll(',', ''));
  const charge = amount(await line.locator('td').nth(1).innerText());
  await line.getByRole('button').click();
  await expect.poll(() => ui.column('Reported Jobs', 'charge')).toHaveLength(2);
  const [first, second] = (await ui.column('Reported Jobs', 'charge')).map(amount);
  expect(first + second).toBeCloseTo(charge, 1);
});

test('run, cancel and save a query, and watch the charts', async (context) => {
  const cluster = await aCluster();
  const ui = await aBrowserConsole(context, cluster);
  const { page } = ui;
  const button = (name) => page.getByRole('main').getByRole('button', { name, exact: true });

  await ui.goTo('Charts and Reports', 'SQL Queries');
  await page
    .getByLabel('Query', { exact: true })
    .fill('WITH RECURSIVE r AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT count(*) FROM r');
  await button('Run').click();
  await button('Cancel').click();
  await page.getByText('The query was canceled.').waitFor();
  await button('NodeView').click();
  await ui.press('Discard');
  await page.getByLabel('Query', { exact: true }).press('Control+Enter');
  await page.getByRole('table', { name: 'Result' }).getByText('HEAD').waitFor();
  await button('Save…').click();
  await ui.dialog.getByLabel('Name').fill('Hardware');
  await ui.press('Save');
  await button('Hardware').waitFor();
  await button('JobHistoryView').click();
  await page.getByRole('table', { name: 'Result' }).waitFor({ state: 'detached' });
  expect(await ui.accessibilityFaults()).toEqual([]);
  expect((await cluster.shell('drover sql --saved hardware')).stdout).toContain('HEAD');

  await ui.goTo('Charts and Reports', 'Monitoring Charts');
  await page
    .getByRole('region', { name: 'Cluster CPU Usage' })
    .getByText(/^Processor time: [\d.]+%$/)
    .waitFor();
  expect(await ui.accessibilityFaults()).toEqual([]);
});
