// Files that earlier versions wrote must open, and write what they wrote then. tests/fixtures/make.js adds them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { exportBundle } from '../../export/export.js';
import { BUNDLE_FORMAT } from '../../runtime/src/manifest.js';
import { loadModel } from '../../runtime/src/node.js';
import { CHECKPOINT_FORMAT, readCheckpoint } from '../../train/checkpoint/checkpoint.js';
import { decodeMetadata } from '../../train/checkpoint/safetensors.js';
import { tempFolder } from '../support/cli.js';
import { shareRight, trainTiny } from '../support/training.js';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const fixture = (name) => join(ROOT, 'tests/fixtures', name);
const upTo = (last) => Array.from({ length: last }, (_, at) => at + 1);

async function expectPinned(bundle, pins) {
  const model = await loadModel(bundle, { threads: 1 });
  for (const { input, options, result } of JSON.parse(readFileSync(fixture(pins), 'utf8'))) {
    expect(result.text).not.toBe(input);
    const confidence = expect.closeTo(result.confidence, 4);
    expect(await model.transfer(input, options)).toEqual({ ...result, confidence });
  }
  await model.dispose();
  return model.manifest;
}

it.each(upTo(BUNDLE_FORMAT))('a bundle of format %i writes what it did', async (format) => {
  expect(await expectPinned(fixture(`bundle-${format}`), `bundle-${format}.json`)).toMatchObject({ format });
});

describe.each(upTo(CHECKPOINT_FORMAT))('a checkpoint of format %i', (format) => {
  const file = fixture(`checkpoint-${format}.safetensors`);

  it('exports a bundle that writes what it did', async () => {
    expect(decodeMetadata(readFileSync(file)).tst_format).toBe(`${format}`);
    const folder = tempFolder();
    await exportBundle(await readCheckpoint(file), folder);
    await expectPinned(folder, `checkpoint-${format}.json`);
  });

  it('can be fine-tuned, and keeps what it knew', async () => {
    const set = { 'training.warmUpShare': 1, 'training.warmUpRate': 0.001, 'validation.times': 1 };
    const { out } = await trainTiny({ init: file, steps: 2, set });
    expect(await shareRight(out, 'negative', 'positive')).toBeGreaterThanOrEqual(0.7);
  });
});

it('the script in docs/formats.md drives a bundle with ONNX Runtime alone', () => {
  const [, input] = /```js\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/formats.md'), 'utf8'));
  const args = ['--input-type=module', '-', fixture(`bundle-${BUNDLE_FORMAT}`), 'negative', 'positive'];
  const output = execFileSync(process.execPath, [...args, 'my awful soup was here !'], { input, cwd: ROOT });
  expect(`${output}`).toMatch(/^my (good|great) soup was here !\n$/);
});
