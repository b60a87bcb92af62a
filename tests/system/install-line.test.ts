import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { quoteWord } from '../../core/formats/shell-words.ts';
import { version } from '../../core/host/installation.ts';
import { TestCluster, type ShellResult } from '../support/cluster.ts';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { findProgram, needProgram } from '../support/programs.ts';
import { aStandInTarball } from '../support/server-packages.ts';

const head = new TestCluster();
let port: number;
beforeAll(async () => {
  await head.start({ name: 'HEAD', cores: 1 });
  port = Number((await head.api('network.listen', { address: '127.0.0.1:0' }))!.address.split(':')[1]);
});
afterAll(() => head.remove());

const basics = 'sh getconf mkdir mktemp rm mv ln wc sha256sum gzip chown readlink find sync'.split(' ');

/** A machine whose PATH has only the basics and `tools`. A tool is a program's name, or a name and a stand-in. */
function aBareMachine(...tools: (string | [string, string])[]) {
  const machine = aStoppedCluster();
  const bin = path.join(machine.scratch, 'tools');
  mkdirSync(bin);
  for (const tool of [...basics, ...tools]) {
    if (typeof tool === 'string') symlinkSync(findProgram(tool)!, path.join(bin, tool));
    else writeFileSync(path.join(bin, tool[0]), `#!/bin/sh\n${tool[1]}\n`, { mode: 0o755 });
  }
  const run = (program: string, words: string[], variables = {}) =>
    new Promise<ShellResult>((resolve) => {
      const options = { cwd: machine.scratch, env: { ...machine.environment, PATH: bin, ...variables } };
      execFile(program, words, options, (error, stdout, stderr) =>
        resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      );
    });
  const file = (name: string) => path.join(machine.scratch, name);
  return { run, file, sh: (line: string) => run('/bin/sh', ['-c', line]) };
}

const asRoot: [string, string] = ['id', 'echo 0'];
const onArm: [string, string] = ['uname', 'echo Linux aarch64'];
const systemd: [string, string] = ['systemctl', 'exit 1'];
/** A program may be a wrapper that needs others. */
const withWholePath = (tool: string): [string, string] => [
  tool,
  `PATH=${quoteWord(process.env['PATH']!)} exec ${tool} "$@"`,
];
const installLines = async (terms = {}) => (await head.api('invitations.create', terms)).lines;

/** Relays to the head, and breaks each connection after this many bytes of its answer. */
async function aBreakingRelay(bytes: number): Promise<string> {
  const relay = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
    upstream.on('data', () => upstream.bytesRead > bytes && (upstream.destroy(), client.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  return `127.0.0.1:${(relay.address() as AddressInfo).port}`;
}

test("the line installs the head's own program on a machine with no Node, which then runs a task", async (context) => {
  needProgram(context, 'curl');
  const printed = (await head.shell('drover node invite --install')).stdout.split('\n');
  expect(printed).toContainEqual(expect.stringContaining('no package for it yet'));
  const line = `${printed[1]} --name NODE1 --prefix here --no-service --cores 1`;
  const machine = aBareMachine('curl', 'tar', 'uname', 'id');
  expect(await machine.sh(line)).toMatchObject({ code: 0, stdout: expect.stringContaining('NODE1 is in the cluster') });
  expect(readdirSync(machine.file('here/lib'))).toEqual(['drover-server']);
  expect((await machine.sh('here/bin/drover version')).stdout).toBe(`${version}\n`);
  const job = await head.submit([{ commandLine: 'echo $CCP_NODES' }], { requestedNodes: ['NODE1'] });
  expect((await head.ended(job)).state).toBe('Finished');

  expect(await machine.sh(line)).toMatchObject({ code: 0, stdout: expect.stringContaining('already installed') });
  const late = await aBareMachine('curl', 'tar', 'uname', 'id').sh(line);
  expect(late).toMatchObject({ code: 1, stderr: expect.stringContaining('The invitation is used up') });
});

test.for([
  ['curl', 'python3'],
  ['wget', 'tar'],
])('with %s and %s, a package that was added is installed, or nothing is', async (tools, context) => {
  for (const tool of tools) needProgram(context, tool);
  const { sh } = await installLines();
  const machine = aBareMachine(...tools.map(withWholePath), onArm, asRoot, systemd);
  const refusal = async (line: string) => {
    const { code, stderr } = await machine.sh(`${line} --prefix here`);
    expect([code, existsSync(machine.file('calls'))]).toEqual([1, false]);
    return stderr;
  };
  expect(await refusal(sh)).toContain(`"drover package add drover-server-${version}-linux-arm64.tar.gz"`);

  const script = `echo "$*" >> calls; [ "$2" != status ] || [ -e service ]; exit\n# ${randomBytes(400_000).toString('hex')}`;
  const file = await aStandInTarball(head.scratch, script, 'linux-arm64');
  expect((await head.shell(`drover package add ${file}`)).stdout).toMatch(/linux-arm64 +Added +Yes/);
  onTestFinished(() => head.api('packages.delete', { name: path.basename(file) }));

  expect(await refusal((await installLines({ addresses: [await aBreakingRelay(100_000)] })).sh)).toContain(
    'download stopped',
  );
  expect(readdirSync(machine.file('here/lib'))).toEqual([]);
  const otherKey = sh.replace(/sha256\/\/\S{43}/, `sha256//${'A'.repeat(43)}`);
  expect(await refusal(otherKey)).toContain('No address answered with the key of the head node');

  const secondAddress = (await installLines({ addresses: [await aBreakingRelay(0), `127.0.0.1:${port}`] })).sh;
  expect(await machine.sh(`${secondAddress} --prefix here --name=N`)).toMatchObject({ code: 0 });
  expect(readFileSync(machine.file('calls'), 'utf8')).toMatch(
    /^version\nservice install --invitation drover1\S+ --name=N\n$/,
  );
  writeFileSync(machine.file('service'), '');
  expect((await machine.sh(`${sh} --prefix here`)).stderr).toContain('already installed here');
});

test('a machine that cannot be installed is told why', async (context) => {
  needProgram(context, 'curl');
  const { sh } = await installLines();
  const refusal = async (line: string, ...tools: Parameters<typeof aBareMachine>) =>
    (await aBareMachine(...tools).sh(`${line} --prefix here`)).stderr;
  expect(await refusal(sh)).toContain('needs curl or wget');
  expect(await refusal(sh, 'curl', ['uname', 'echo Darwin arm64'])).toContain('This machine is Darwin arm64');
  expect(await refusal(sh, 'curl', onArm, ['id', 'echo 1000'])).toContain('needs root');
  expect(await refusal(sh, 'curl', onArm, asRoot)).toContain('needs systemd');
  expect(await refusal(sh.slice(0, -20), 'curl', onArm, asRoot, systemd)).toContain('not the whole of one');
  const brief = (await installLines({ lifeSeconds: 1 })).sh;
  await expect.poll(() => refusal(brief, 'curl', onArm, asRoot, systemd), { interval: 500 }).toContain('expired on');
});

test('a file that is no whole package is refused, and packages are not served to strangers', async (context) => {
  needProgram(context, 'curl');
  const tarball = await aStandInTarball(head.scratch, 'true');
  const refusal = async (name: string, bytes: string | Buffer) => {
    writeFileSync(path.join(head.scratch, name), bytes);
    return (await head.shell(`drover package add ${name}`)).stderr;
  };
  const bytes = readFileSync(tarball);
  expect(await refusal('notes.txt', '')).toContain('is not a server package');
  expect(await refusal(path.basename(tarball), bytes.subarray(0, -20))).toContain('cannot be used');
  expect(await refusal('drover-server-9.0.0-linux-x64.tar.gz', bytes)).toContain('has no drover-server-9.0.0');
  expect(await refusal('drover-server_9.0.0_amd64.deb', '!<arch>\ndebian-binary')).toContain('cut short');
  expect(await head.api('packages.list', {})).toMatchObject([{ isOwn: true }]);
  const asked = await head.shell(
    `curl -sk --noproxy '*' https://127.0.0.1:${port}/install/packages/${path.basename(tarball)}`,
  );
  expect(asked.stdout).toContain('This is not an invitation');
});

test('the PowerShell line runs the installer only if it came whole from the head', async (context) => {
  const pwsh = needProgram(context, 'pwsh');
  const name = `drover-server-${version}-win-x64.exe`;
  writeFileSync(path.join(head.scratch, name), `MZ${randomBytes(400_000).toString('hex')}`);
  const machine = aBareMachine();
  const [{ powershell }, cut] = [
    await installLines(),
    await installLines({ addresses: [await aBreakingRelay(100_000)] }),
  ];
  const stranger = await aCluster();
  const { address } = (await stranger.api('network.listen', { address: '127.0.0.1:0' }))!;
  const failures = async (...lines: string[]) => {
    const script = lines.map((line) => `try { ${line} } catch { "failed: $_" }`).join('\n');
    const folder = machine.file('.');
    const windows = {
      OS: 'Windows_NT',
      PROCESSOR_ARCHITECTURE: 'AMD64',
      ProgramW6432: folder,
      CommonProgramW6432: folder,
    };
    const { stdout, stderr } = await machine.run(pwsh, ['-NoProfile', '-Command', script], {
      ...windows,
      PATH: process.env.PATH,
    });
    expect(stderr).toBe('');
    return stdout.match(/^failed: .*/gm);
  };
  const missing = (await failures(powershell))![0];
  expect(missing).toContain(`"drover package add ${name}"`);
  await head.shell(`drover package add ${name}`);
  expect(await failures(powershell.replace(`127.0.0.1:${port}`, address), cut.powershell, powershell)).toEqual([
    expect.stringContaining('No address answered with the key'),
    expect.stringContaining('download stopped'),
    // Linux cannot start the installer, but the line got as far as that.
    expect.stringMatching(/trying to start process .*win-x64\.exe/),
  ]);
  expect(readdirSync(machine.file('.')).filter((each) => each.startsWith('Drover-'))).toEqual([]);
});
