// Plain JavaScript, because it runs before the pinned Node and any package are there.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const stampFile = 'node_modules/.installed-lock';
const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

if (!existsSync(stampFile) || readFileSync(stampFile, 'utf8') !== lock) {
  console.log('Installing packages...');
  // Engine warnings would be about this Node, not the pinned one that runs the packages.
  execSync('npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error', { stdio: 'inherit' });
  writeFileSync(stampFile, lock);
}
