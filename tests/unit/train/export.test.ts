// Exported graphs against the TF.js model. tests/parity does the like on every device.
import { mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { buildBundle, exportBundle } from '../../../export/export.js';
import { writeFolder } from '../../../export/folder.js';
import { nodeDevices } from '../../../runtime/src/devices/node.js';
import { readBundle } from '../../../runtime/src/load/bundle.js';
import { nodeFiles } from '../../../runtime/src/load/node-files.js';
import { FIRST_WORD, UNKNOWN } from '../../../runtime/src/text/vocabulary.js';
import { Random } from '../../../train/random.js';
import { expectParity, largestDifference } from '../../parity/compare.js';
import { probe, probeBundle } from '../../parity/probe.js';
import { tfjsNetwork, tinyCheckpoint } from '../../support/bundles.js';
import { tempFolder } from '../../support/cli.js';
import { refused } from '../../support/corpora.js';
import { reference, softmax } from './reference.js';

const random = new Random('requests');
const REQUESTS = [1, 13, 4, 8].map((length, at) => ({
  tokens: Array.from({ length }, (_, place) => (place === 2 ? UNKNOWN : FIRST_WORD + random.below(28))),
  source: at % 2,
  target: 1 - (at % 2),
}));

async function exported(checkpoint, options?) {
  const folder = tempFolder();
  await exportBundle(checkpoint, folder, options);
  const bundle = await readBundle(folder, nodeFiles, {});
  const backend = await nodeDevices().drivers.cpu.start({ threads: 1 });
  return (requests, paths?) => probeBundle(bundle, backend, requests, paths);
}

describe.each([
  ['sast-fast', {}],
  ['sast-fast', { 'model.tied': false }],
  ['sast-small', {}],
  ['sast-paper', {}],
])('the graphs of %s %j', (kind, set) => {
  const { checkpoint, config } = tinyCheckpoint(kind, { 'model.embedding': 8, 'model.hidden': 6, ...set });

  it("give the TF.js model's scores and tokens, in a padded batch and alone", async () => {
    const [wanted, run] = [await probe(tfjsNetwork(checkpoint), REQUESTS), await exported(checkpoint)];
    expectParity(await run(REQUESTS, wanted.greedy), wanted, REQUESTS);
    const alone = Object.fromEntries(Object.entries(wanted).map(([name, rows]) => [name, [rows[2]]]));
    expectParity(await run([REQUESTS[2]], alone.greedy), alone, [REQUESTS[2]]);
  });

  it('give, step by step, the probabilities that training raises', async () => {
    const { greedy, steps } = await (await exported(checkpoint))(REQUESTS);
    const model = reference(checkpoint.tensors, config.model);
    REQUESTS.forEach(({ tokens: source, target }, row) => {
      const cursors = steps[row].map(({ cursor }) => cursor);
      model
        .steps({ source, output: greedy[row].tokens, target, cursors })
        .forEach(({ logits, attention, write }, at) => {
          const wanted = {
            logits: softmax(logits),
            ...(config.model.copy && { gate: [write / (1 - write)], pointer: attention.slice(cursors[at]) }),
          };
          for (const [name, chances] of Object.entries(wanted)) {
            expect(steps[row][at][name], name).toEqual(chances.map((x) => expect.closeTo(Math.log(x), 4)));
          }
        });
    });
  });
});

describe('a bundle', () => {
  const { checkpoint } = tinyCheckpoint('sast-fast', {
    'model.embedding': 64,
    'model.hidden': 64,
    'classifier.embedding': 32,
    'classifier.filters': 32,
  });
  for (const { data } of Object.values(checkpoint.tensors)) data.set(data.map((x) => x / 3));

  it('in int8 has close scores at under a third of the size', async () => {
    const exact = await (await exported(checkpoint))(REQUESTS);
    const difference = largestDifference(
      await (
        await exported(checkpoint, { int8: true })
      )(REQUESTS, exact.greedy),
      exact,
    );
    expect(difference).toBeGreaterThan(1e-5);
    expect(difference).toBeLessThan(0.05);
    const size = (int8) =>
      ['encoder', 'decoder'].reduce(
        (sum, name) => sum + buildBundle(checkpoint, { int8 }).files.get(`${name}.onnx`).length,
        0,
      );
    expect(size(true)).toBeLessThan(size(false) / 3);
  });

  it('is the same bytes each time, and holds nothing of the part-of-speech head', () => {
    const tensors = Object.fromEntries(
      Object.entries(checkpoint.tensors).filter(([name]) => !name.startsWith('tags.')),
    );
    expect(Object.keys(tensors).length).toBeLessThan(Object.keys(checkpoint.tensors).length);
    expect(buildBundle({ ...checkpoint, tensors }).manifest).toEqual(buildBundle(checkpoint).manifest);
  });

  it("replaces an earlier one whole, and keeps the user's files beside it", async () => {
    const folder = join(tempFolder(), 'deep', 'bundle');
    const earlier = await exportBundle(tinyCheckpoint('cae-fast').checkpoint, folder);
    writeFileSync(join(folder, 'README.md'), 'My card');
    symlinkSync('README.md', join(folder, 'card'));
    const { files } = await exportBundle(checkpoint, folder);
    expect(earlier.files).toHaveProperty(['generator.onnx']);
    expect(readdirSync(folder).sort()).toEqual([...Object.keys(files), 'README.md', 'card', 'manifest.json'].sort());
    expect([readlinkSync(join(folder, 'card')), readFileSync(join(folder, 'card'), 'utf8')]).toEqual([
      'README.md',
      'My card',
    ]);
    expect(readdirSync(join(folder, '..'))).toEqual(['bundle']);
  });

  it('is as it was after an export that fails midway', async () => {
    const folder = join(tempFolder(), 'bundle');
    const manifest = await exportBundle(checkpoint, folder);
    await refused(
      writeFolder(
        folder,
        new Map([
          ['encoder.onnx', 'new'],
          ['absent/file', 'new'],
        ]),
      ),
      /Cannot write/,
    );
    expect((await readBundle(folder, nodeFiles, {})).manifest).toEqual(manifest);
    expect(readdirSync(join(folder, '..'))).toEqual(['bundle']);
  });

  it("gets the user's files back after an export that was killed between its renames", async () => {
    const root = tempFolder();
    await exportBundle(checkpoint, join(root, 'bundle'));
    writeFileSync(join(root, 'bundle', 'README.md'), 'My card');
    renameSync(join(root, 'bundle'), join(root, '.bundle.old'));
    mkdirSync(join(root, '.bundle.partial'));
    await exportBundle(checkpoint, join(root, 'bundle'));
    expect(readdirSync(root)).toEqual(['bundle']);
    expect(readdirSync(join(root, 'bundle'))).toContain('README.md');
  });

  it('never replaces other files', async () => {
    const folder = tempFolder({ 'thesis.txt': 'mine', 'manifest.json': '{"name": "my web app"}' });
    await refused(exportBundle(checkpoint, folder), /holds other files/);
    await refused(exportBundle(checkpoint, join(folder, 'thesis.txt')), /Cannot write .*thesis\.txt/);
    expect(readdirSync(folder).sort()).toEqual(['manifest.json', 'thesis.txt']);
  });
});
