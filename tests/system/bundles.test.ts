import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { installed } from '../../core/host/installation.ts';

const noticesOf = (part) => readFileSync(installed(`dist/${part}/THIRD-PARTY-NOTICES.txt`), 'utf8');

// The linter sees only direct imports, and one constant from a file of schemas brings them all.
test('the schemas stay out of the node manager and the runners', () => {
  expect(noticesOf('head')).toMatch(/^zod /m);
  expect(noticesOf('node')).not.toMatch(/^zod /m);
});

test('no service imports node:http as a module, which would load all of fetch', () => {
  const files = globSync('{head,node,supervisor}/*.js', { cwd: installed('dist') });
  expect(files).toContain('node/manager.js');
  const imports = (file) => /^import .*"(node:)?http";$/m.test(readFileSync(installed(`dist/${file}`), 'utf8'));
  expect(files.filter(imports)).toEqual([]);
});
