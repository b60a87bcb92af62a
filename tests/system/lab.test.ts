import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { quoteWord } from '../../core/formats/shell-words.ts';
import { installed } from '../../core/host/installation.ts';
import { aStoppedCluster } from '../support/fixtures.ts';

function writeLogs(folder, count) {
  mkdirSync(folder, { recursive: true });
  for (let index = 0; index < count; index++)
    writeFileSync(path.join(folder, `in ${index} d'été.log`), 'GET /\n'.repeat(50 + index));
}

test("the lab's commands count the hits in 500 logs, with spaces and accents in every path", async () => {
  const cluster = aStoppedCluster();
  writeLogs(path.join(cluster.scratch, 'Ressources à lire'), 500);
  const result = await cluster.shell(`set -e
    drover start --cores 4 >/dev/null
    eval "$(drover env)"
    OUT="$PWD/Résultats du jour"
    mkdir "$OUT"
    cp ${quoteWord(installed('resources/lab/count-hits.sh'))} "$OUT/CountHits"
    id=$(job new /numprocessors:4-4 /jobname:BasicParallelJob | cut -f4 -d " ")
    for file in "$PWD/Ressources à lire"/*.log; do
      name=\${file##*/}
      job add $id "/stdOut:$OUT/Results-$name" "/stdErr:$OUT/Errors-$name" "$OUT/CountHits" "$file" >/dev/null
    done
    JOB SUBMIT /ID:$id
    job wait $id`);
  expect(result).toEqual({ code: 0, stdout: 'Job has been submitted. ID: 1.\n', stderr: '' });

  const results = path.join(cluster.scratch, 'Résultats du jour');
  expect(readdirSync(results)).toHaveLength(1001);
  for (let index = 0; index < 500; index++) {
    expect(readFileSync(path.join(results, `Results-in ${index} d'été.log`), 'utf8')).toBe(
      `Total Hits For in ${index} d'été: ${50 + index}\n`,
    );
  }
});

test('the lab script totals a folder of logs, and names a folder that has none', async () => {
  const cluster = aStoppedCluster();
  writeLogs(path.join(cluster.scratch, 'my logs'), 3);
  const lab = `node ${quoteWord(installed('build/lab.ts'))}`;
  expect(await cluster.shell(`${lab} 'my logs'`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Total: 153 hits in 3 files'),
  });
  expect(await cluster.shell(`${lab} missing`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('There are no .log files in'),
  });
});
