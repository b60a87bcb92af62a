import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { Attribute, Change, Client } from 'ldapts';
import { onTestFinished, vi, type TestContext } from 'vitest';
import { needProgram } from './programs.ts';
import { freePorts } from './free-ports.ts';

export const password = 'Correct-horse-9';
export const base = 'dc=example,dc=test';
export const dnOf = (name: string): string => `uid=${name},${base}`;

/** A folder with a certificate, in which to run a directory server. */
export async function aServerFolder() {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'drover-directory-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const run = (line: string) => promisify(execFile)('sh', ['-ec', line], { cwd: folder });
  await run(
    'openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=directory -addext subjectAltName=IP:127.0.0.1',
  );
  chmodSync(`${folder}/key.pem`, 0o600);
  const serve = (program: string, args: string[]) => {
    const server = spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'] });
    const exited = once(server, 'exit');
    const stop = async () => {
      server.kill();
      await exited;
    };
    onTestFinished(stop);
    return stop;
  };
  return { folder, run, serve, authority: readFileSync(`${folder}/cert.pem`, 'utf8') };
}

const person = (name: string): string =>
  `dn: ${dnOf(name)}\nobjectClass: account\nobjectClass: shadowAccount\nuid: ${name}\nuserPassword: ${password}\n`;
const group = (name: string, members: string[]): string =>
  `dn: cn=${name},${base}\nobjectClass: groupOfNames\ncn: ${name}\n${members.map((dn) => `member: ${dn}\n`).join('')}`;

/** OpenLDAP on loopback. The groups team and hpc hold each other, bob is also in admins, and rita only in finance. */
export async function aSlapd(context: TestContext) {
  const slapd = needProgram(context, 'slapd');
  const { folder, run, serve, authority } = await aServerFolder();
  const bindName = `cn=reader,${base}`;
  const schemas = ['core', 'cosine', 'nis'].map((name) => `include /etc/ldap/schema/${name}.schema`);
  // prettier-ignore
  writeFileSync(`${folder}/slapd.conf`, [
    ...schemas, 'modulepath /usr/lib/ldap', 'moduleload back_mdb', 'moduleload ppolicy', 'allow bind_anon_dn', `TLSCertificateFile ${folder}/cert.pem`,
    `TLSCertificateKeyFile ${folder}/key.pem`, 'security tls=1', 'database mdb', 'dbnosync', `suffix ${base}`, `directory ${folder}`, `rootdn ${bindName}`,
    `rootpw ${password}`, 'access to filter=(description=hidden) attrs=entryUUID by * none', 'access to * by * read', 'overlay ppolicy', '',
  ].join('\n'));
  const team = ['ann', 'bob', 'root', 'local', '0'];
  const entries = [
    `dn: ${base}\nobjectClass: domain\ndc: example\n`,
    ...[...team, 'rita', 'outsider'].map(person),
    group('team', [...team.map(dnOf), `cn=hpc,${base}`]),
    group('hpc', [`cn=team,${base}`]),
    group('admins', [dnOf('bob')]),
    group('finance', [dnOf('rita'), dnOf('ann')]),
  ];
  writeFileSync(`${folder}/data.ldif`, entries.join('\n'));
  await run(`${slapd} -T add -f slapd.conf -l data.ldif`);
  const [plain, secure] = await freePorts(2);
  const [startTls, ldaps] = [`ldap://127.0.0.1:${plain}`, `ldaps://127.0.0.1:${secure}`];

  async function asManager(work: (client: Client) => Promise<unknown>) {
    const client = new Client({ url: ldaps, tlsOptions: { ca: authority } });
    await client.bind(bindName, password);
    await work(client).finally(() => client.unbind());
  }
  async function start() {
    const stop = serve(slapd, ['-d', '0', '-f', `${folder}/slapd.conf`, '-h', `${startTls} ${ldaps}`]);
    await vi.waitFor(() => asManager(async () => {}), { timeout: 30_000 });
    return stop;
  }
  const change = (dn: string, operation: Change['operation'], type: string, value: string) =>
    asManager((client) =>
      client.modify(dn, new Change({ operation, modification: new Attribute({ type, values: [value] }) })),
    );
  const groups = { groupsOfUser: 'hpc', groupsOfAdministrator: `cn=admins,${base}`, groupsOfReporter: 'finance' };
  const settings = { kind: 'LDAP' as const, servers: startTls, base, bindName, authority, ...groups };
  return { folder, run, settings, startTls, ldaps, asManager, change, start, stop: await start() };
}
