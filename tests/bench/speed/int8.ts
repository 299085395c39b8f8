import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../../runtime/src/node.js';
import { packagePath } from '../../../train/paths.js';
import { printTable, shown, sum } from './figures.js';
import type { Setting } from './setting.js';

/** What rounding the weights costs on the dev split, under the judges of tst evaluate. */
export async function int8({ bundles, corpusPath, texts, to, cores }: Setting): Promise<void> {
  const names = ['float32', 'int8'] as const;
  const args = ['evaluate', corpusPath, '--split', 'dev', '--json', '--threads', String(cores.at(-1))];
  const models = names.flatMap((name) => ['--model', bundles[name]]);
  const report = execFileSync(process.execPath, [packagePath('dist', 'cli', 'main.js'), ...args, ...models], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const scored = JSON.parse(report).rows;
  const [rows, outputs] = [[], []];
  for (const name of names) {
    const { accuracy, bleu, selfBleu } = scored.find((row) => row.name === name);
    const bytes = sum(readdirSync(bundles[name]).map((file) => statSync(join(bundles[name], file)).size));
    rows.push([name, shown(bytes / 1e6, 1), ...[accuracy, bleu, selfBleu].map((score) => shown(score, 2))]);
    const model = await loadModel(bundles[name]);
    outputs.push(await model.transfer(texts, { to }));
    await model.dispose();
  }
  const same = texts.filter((_, at) => outputs[0][at].text === outputs[1][at].text).length;
  const note = `Both give the same rewrite for ${shown(same)} of ${shown(texts.length)} texts.`;
  printTable('Weights in 8 bits, on the dev split', ['Weights', 'MB', 'Accuracy', 'BLEU', 'Self-BLEU'], rows, note);
}
