import path from 'node:path';
import type { Filter } from '../../../contract/list-query.ts';
import { matchingName, parseValue } from '../../../formats/values.ts';
import {
  diagnosticTests,
  testAliases,
  testResults,
  type DiagnosticTest,
  type TestAlias,
} from '../../../model/diagnostics.ts';
import { usageError, withSource } from '../../parsing/errors.ts';
import { callOnce } from '../../retries.ts';
import { cmdlet, type Cmdlet, type Fields, type Identity, type ObjectType, type Session } from '../cmdlet.ts';
import { namesGiven, notFound, passes, required, rowsNamed } from '../names.ts';
import { parameter, type Values } from '../parameters.ts';
import { save } from '../save-file.ts';
import { nodesGiven } from './node-objects.ts';
import { readRuns, runDetail, runObject, type TestRun } from './test-runs.ts';

const runTable = { RunId: 6, Alias: 14, State: 9, Result: 12, StartTime: 0 };
export const testType: ObjectType = { name: 'HpcTestCase', table: { Alias: 14, Suite: 21, Name: 0 } };
export const testDetailType: ObjectType = { name: 'HpcTestCaseDetail', table: { Alias: 14, Name: 22, Description: 0 } };
export const testResultType: ObjectType = { name: 'HpcTestResult', table: runTable };
export const resultDetailType: ObjectType = { name: 'HpcTestResultDetail', table: runTable };

/** What HPC Pack gives as the company of its built-in tests. */
const builtIn = 'System';

const whichTests = {
  Alias: parameter('string', { position: 0, aliases: ['Name'] }),
  Company: parameter('string', { position: 1 }),
  Test: parameter('psobject[]', { pipeline: 'value' }),
};
const whichRuns = {
  // A restore skips more ids than an int holds.
  RunId: parameter('long[]', { position: 0, aliases: ['Id'] }),
  Run: parameter('psobject[]', { pipeline: 'value', aliases: ['TestResult'] }),
};

/** Undefined if no test was given. A test's Id is its alias. */
function testsGiven({ Alias, Company = builtIn, Test }: Values<typeof whichTests>): TestAlias[] | undefined {
  if (!passes([Company], builtIn))
    throw usageError(`-Company ${Company} has no tests. All are built in, from ${builtIn}.`);
  const objects = Test?.map(({ Id, Name }) => ({ Name: String(Id ?? Name) }));
  return namesGiven(Alias, objects)?.map((typed) => {
    const alias = matchingName(testAliases, typed);
    if (!alias) throw notFound('test', `${typed}. The tests are ${testAliases.join(', ')}`);
    return alias;
  });
}

function runIdsGiven({ RunId, Run }: Values<typeof whichRuns>): number[] | undefined {
  if (RunId && Run) throw usageError('Give either -RunId or -Run.');
  return RunId ?? Run?.map(({ Id, Name }) => Number(Id ?? Name));
}

async function eachRun(
  session: Session,
  ids: number[] | undefined,
  act: (run: TestRun) => Promise<unknown>,
): Promise<void> {
  const filters: Filter[] = ids ? [{ column: 'id', operator: 'in', values: ids }] : [];
  const runs = new Map((await readRuns(session, filters)).map((run) => [run.id, run]));
  await session.each(ids ?? [...runs.keys()], async (id) => {
    const run = runs.get(id);
    if (!run) throw notFound('test run', id);
    await act(run);
  });
}

function testObject(test: TestAlias): Fields {
  const { name, suite, description } = diagnosticTests[test];
  return { Id: test, Alias: test, Name: name, Suite: suite, Company: builtIn, Description: description };
}

function parametersFor(test: TestAlias, table: Record<string, unknown>): Fields {
  const { parameters: declared }: DiagnosticTest = diagnosticTests[test];
  const entries = Object.entries(table).map(([typed, value]) => {
    const name = matchingName(Object.keys(declared), typed);
    if (!name) throw usageError(`The test ${test} takes no ${typed}. See: (Get-HpcTestDetail ${test}).Parameters`);
    return [name, withSource(name, () => parseValue(declared[name]!.kind, String(value)))] as const;
  });
  return Object.fromEntries(entries);
}

async function nodesOfGroup(session: Session, name: string): Promise<string[]> {
  const groups = await rowsNamed(session, 'node group', await session.api('groups.list', {}), [name]);
  return groups.flatMap(({ nodes }) => nodes);
}

export const testCmdlets: Record<string, Cmdlet> = {
  'Get-HpcTest': cmdlet({
    summary: 'Gets diagnostic tests.',
    parameters: { Alias: parameter('string[]', { position: 0, aliases: ['Name'] }) },
    async run({ Alias }, session) {
      const tests = await rowsNamed(
        session,
        'test',
        testAliases.map((name) => ({ name })),
        Alias,
      );
      session.emit(
        testType,
        tests.map(({ name }) => testObject(name)),
      );
    },
  }),

  'Get-HpcTestDetail': cmdlet({
    summary: 'Gets a diagnostic test with its parameters.',
    parameters: whichTests,
    async run(given, { emit }) {
      for (const test of required(testsGiven(given), 'test')) {
        const { parameters }: DiagnosticTest = diagnosticTests[test];
        const Parameters = Object.entries(parameters).map(([Name, { default: Default, help }]) => ({
          Name,
          Default,
          Description: help,
        }));
        emit(testDetailType, [{ ...testObject(test), Parameters }]);
      }
    },
  }),

  'Invoke-HpcTest': cmdlet({
    summary: 'Starts a diagnostic test on nodes.',
    parameters: {
      ...whichTests,
      Test: parameter('psobject[]'),
      NodeName: parameter('string[]'),
      Node: parameter('psobject[]'),
      GroupName: parameter('string'),
      Parameters: parameter('hashtable'),
      InputObject: parameter('psobject[]', { pipeline: 'value', help: 'Nodes or tests.' }),
    },
    refuses: { RunTestAs: "Tests run as the node's service, and the job of jobsubmission as you. Leave it out." },
    gathers: 'InputObject',
    async run({ InputObject = [], NodeName, Node, GroupName, Parameters = {}, ...given }, session) {
      const piped = Object.groupBy(InputObject, ({ Id }: Identity) => (typeof Id === 'string' ? 'tests' : 'nodes'));
      const tests = required(testsGiven({ ...given, Test: given.Test ?? piped.tests }), 'test');
      const members = GroupName === undefined ? [] : await nodesOfGroup(session, GroupName);
      const named = (await nodesGiven(session, NodeName, Node ?? piped.nodes)) ?? [];
      const nodes = [...new Set([...members, ...named.map(({ name }) => name)])];
      required(nodes[0], 'node');
      const runIds: number[] = [];
      await session.each(tests, async (test) => {
        const parameters = parametersFor(test, Parameters);
        runIds.push((await callOnce(session, 'diagnostics.start', { test, nodes, parameters })).runId);
      });
      await eachRun(session, runIds, async (run) => session.emit(testResultType, [runObject(run)]));
    },
  }),

  'Get-HpcTestResult': cmdlet({
    summary: 'Gets the runs of diagnostic tests, oldest first.',
    parameters: {
      ...whichTests,
      Result: parameter('string[]', { values: testResults, aliases: ['TestState'] }),
      NeedReview: parameter('bool', { help: 'Whether a node still has an alert from the run.' }),
      LastRunTime: parameter('datetime', { help: 'The earliest start.' }),
    },
    async run({ Result, NeedReview, LastRunTime = 0, ...given }, session) {
      const tests = testsGiven(given);
      const filters: Filter[] = [{ column: 'startTime', operator: '>=', value: LastRunTime }];
      if (tests) filters.push({ column: 'test', operator: 'in', values: tests });
      const runs = (await readRuns(session, filters)).filter(
        ({ result, alertedNodes }) => passes(Result, result) && NeedReview !== (alertedNodes.length === 0),
      );
      session.emit(testResultType, runs.map(runObject));
    },
  }),

  'Get-HpcTestResultDetail': cmdlet({
    summary: "Gets a test run with its Parameters and each node's result, in NodeResults.",
    parameters: whichRuns,
    gathers: 'Run',
    run: (given, session) =>
      eachRun(session, required(runIdsGiven(given), 'test run'), async (run) =>
        session.emit(resultDetailType, [await runDetail(session, run)]),
      ),
  }),

  'Export-HpcTestResult': cmdlet({
    summary: "Saves a test run's details in a folder, as Run-ID.json.",
    parameters: { ...whichRuns, Path: parameter('string', { help: 'The folder.' }), Force: parameter('switch') },
    gathers: 'Run',
    run: ({ Path = '.', Force, ...given }, session) =>
      eachRun(session, required(runIdsGiven(given), 'test run'), async (run) => {
        const content = `${JSON.stringify(await runDetail(session, run), null, 2)}\n`;
        await save(content, { Path: path.join(Path, `Run-${run.id}.json`), Force }, session);
      }),
  }),

  'Stop-HpcTestResult': cmdlet({
    summary: 'Cancels a test run.',
    parameters: whichRuns,
    confirm: 'Medium',
    run: (given, { api, each, shouldProcess }) =>
      each(required(runIdsGiven(given), 'test run'), async (runId) => {
        if (await shouldProcess(`test run ${runId}`, 'cancel')) await api('diagnostics.cancel', { runId });
      }),
  }),

  'Remove-HpcTestResultAlert': cmdlet({
    summary: 'Takes the alerts of test runs, or of all, off the health of nodes.',
    parameters: whichRuns,
    gathers: 'Run',
    run: (given, session) =>
      eachRun(session, runIdsGiven(given), async ({ test, alertedNodes: nodes }) => {
        if (nodes.length > 0) await session.api('diagnostics.clearAlerts', { nodes, test });
      }),
  }),
};
