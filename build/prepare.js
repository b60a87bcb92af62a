// Builds dist/ for `npm pack` and for an install from a git URL. Plain JavaScript, because any Node may run it.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

const { npm_command: command, npm_config_local_prefix: project = '.' } = process.env;
const fillsOwnModules = ['ci', 'install'].includes(command) && realpathSync(project) === realpathSync('.');

function run(node, script) {
  // Scripts read the package's name from the output of `npm pack`.
  execFileSync(node, [script], { stdio: ['ignore', 2, 2] });
}

if (!fillsOwnModules) {
  if (!existsSync('node_modules/rolldown')) run(process.execPath, 'build/install.js');
  const platform = process.platform === 'win32' ? 'win' : process.platform;
  run(path.resolve(`node_modules/node-${platform}-${process.arch}/bin/node`), 'build/build.ts');
}
