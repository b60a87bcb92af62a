import os from 'node:os';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { HistoryRig } from '../support/history-rig.ts';

const hour = 3_600_000;
const march = { report: 'chargeback', range: 'Month', from: '2030-03-01' };

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** One job holds the single core of N0 and of N1 from noon on 1 March to noon on the 4th. N1 is in the group Fast. */
async function threeDaysOfUse(rates = {}) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2030, 2, 1, 12) });
  // Otherwise the head would take the passing days for steps of its clock.
  vi.spyOn(os, 'uptime').mockImplementation(() => Date.now() / 1000);
  const rig = new HistoryRig([1, 1]);
  onTestFinished(() => rig.remove());
  for (const wire of rig.wires) rig.connect(wire);
  await rig.exchange();
  await rig.api('groups.create', { name: 'Fast', nodes: ['N1'] });
  await rig.api('reports.setRates', rates);
  await rig.api('jobs.create', { tasks: [{ commandLine: 'a' }, { commandLine: 'b' }], submit: true });
  await rig.exchange();
  await rig.pass(72 * hour);
  return rig;
}

/** The charge of each day, after checking that every other way to add them up agrees. */
async function charges(rig) {
  const { total, trend, bill } = await rig.api('reports.read', march);
  const { rows } = await rig.api('reports.jobs', march);
  const days = trend.slice(0, 4).map(({ figures }) => figures.charge);
  for (const parts of [days, rows.map(({ charge }) => charge), bill.map(({ charge }) => charge)])
    expect(parts.reduce((sum, part) => sum + part)).toBeCloseTo(total.charge, 9);
  return days;
}

const backdate = (rig, changes, from) => rig.api('reports.editRates', { changes, from, reprice: true });

test('a rate that starts on a past day is announced, bills those days, and is logged', async () => {
  const rig = await threeDaysOfUse();
  const edit = { changes: { computenodes: 2 }, from: '2030-03-02' };
  const said = 'The charge for 96.00 core-hours from 2030-03-02 to 2030-03-03 goes from 0.00 to 192.00. None of them';
  await expect(rig.api('reports.editRates', edit)).rejects.toThrow(said);
  expect(await rig.api('reports.rates', {})).toEqual({});
  expect(await charges(rig)).toEqual([0, 0, 0, 0]);

  await backdate(rig, edit.changes, edit.from);
  expect(await charges(rig)).toEqual([0, 96, 96, 48]);
  expect(await rig.api('reports.previewRates', edit)).toBeNull();
  expect(await backdate(rig, { Fast: 1 }, '2020-01-01')).toEqual({
    from: '2030-03-01',
    to: '2030-03-03',
    coreHours: 60,
    billedCoreHours: 48,
    before: 96,
    after: 60,
  });
  expect(await charges(rig)).toEqual([12, 72, 72, 36]);
  await backdate(rig, { Fast: null }, '2030-03-03');
  expect(await charges(rig)).toEqual([12, 72, 96, 48]);
  const log = JSON.stringify(await rig.api('logs.read', { log: { kind: 'operations' } }));
  for (const entry of [said, 'ComputeNodes to 2 from 2030-03-02', '48.00 were billed already'])
    expect(log).toContain(entry);
});

test("other groups' earlier prices stay, and a renamed group's can be corrected", async () => {
  const rig = await threeDaysOfUse({ Fast: 10, ComputeNodes: 1 });
  await rig.api('reports.setRates', { Fast: 20 });
  await backdate(rig, { ComputeNodes: 2 }, '2030-03-01');
  expect(await charges(rig)).toEqual([144, 288, 288, 264]);
  await rig.api('groups.modify', { name: 'Fast', newName: 'Quick' });
  await backdate(rig, { Quick: 3 }, '2030-03-03');
  expect(await charges(rig)).toEqual([144, 288, 120, 60]);
});

test('a query of the totals or of the usage waits for the counting, and for a repricing that is under way', async () => {
  const rig = await threeDaysOfUse();
  const total = async (sql) => (await rig.api('sql.run', { sql, dialect: 'sqlite' })).rows[0][0] / hour;
  expect(await total('SELECT total(core_ms) FROM job_usage')).toBe(144);

  const cut = backdate(rig, { ComputeNodes: 1 }, '2030-03-01').catch(() => {});
  while (rig.rows('SELECT 1 FROM repricings').length === 0) await rig.commit();
  await rig.crash();
  await cut;
  expect(rig.rows('SELECT 1 FROM repricings')).toHaveLength(1);
  const charged = "SELECT total(core_ms * rate) FROM charge_totals WHERE grouping = 'All' AND period = '2030-03-02'";
  expect(await total(charged)).toBe(48);
});

test('a repricing that a crash cut short is completed, and days that cannot be repriced are refused', async () => {
  const rig = await threeDaysOfUse();
  const cut = backdate(rig, { ComputeNodes: 1 }, '2030-03-01').catch(() => {});
  while (rig.rows('SELECT 1 FROM repricings').length === 0) await rig.commit();
  await rig.crash();
  await cut;
  expect(rig.rows('SELECT 1 FROM repricings')).toHaveLength(1);
  expect(await charges(rig)).toEqual([24, 48, 48, 24]);

  await expect(backdate(rig, { Fast: 5 }, '2030-03-05')).rejects.toThrow('cannot start after today');
  await rig.api('cluster.setParameters', { DataExtensibilityTtl: 1 });
  await expect(backdate(rig, { Fast: 5 }, '2030-03-01')).rejects.toThrow('Start on 2030-03-03 or later');
  expect(await rig.api('reports.rates', {})).toEqual({ ComputeNodes: 1 });
});
