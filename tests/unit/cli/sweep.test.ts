import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readSweep } from '../../../cli/sweep/file.js';
import { expand } from '../../../cli/sweep/grid.js';
import { checkFolders, makeFolders, planSweep } from '../../../cli/sweep/plan.js';
import { spread, sweepRows, sweepTable } from '../../../cli/sweep/spread.js';
import { trainTrial } from '../../../cli/sweep/trial.js';
import { tempFolder } from '../../support/cli.js';
import { refused } from '../../support/corpora.js';
import { shortCorpus } from '../../support/training.js';

const read = (content: object) => readSweep(join(tempFolder({ 's.json': JSON.stringify(content) }), 's.json'));
const plan = async (content: object, out = tempFolder()) =>
  planSweep(await read({ corpus: shortCorpus, ...content }), out, {});

describe('a sweep file', () => {
  it('crosses the variants with the grid, over the common settings', async () => {
    const sweep = await read({
      steps: 5,
      set: { model: { hidden: 8 } },
      variants: { plain: {}, '../wide one': { 'model.hidden': 32 } },
      grid: { 'training.batch': [8, 16] },
    });
    expect(expand(sweep).map(({ slug, settings }) => [slug, ...Object.values(settings)])).toEqual([
      ['plain-training.batch=8', 5, 8, 8],
      ['plain-training.batch=16', 5, 8, 16],
      ['wide-one-training.batch=8', 5, 32, 8],
      ['wide-one-training.batch=16', 5, 32, 16],
    ]);
  });

  it.each([
    [{ seed: 1 }, /no key "seed".*seeds/],
    [{ evaluate: { beams: [1] } }, /no key "beams" for "evaluate".*beam,/],
    [{ seeds: [] }, /Check "seeds"/],
    [{ grid: { 'training.batch': 8 } }, /Check "grid.training.batch"/],
    [{ grid: { seed: [1, 2] } }, /under "seeds"/],
    [{ steps: 5, minutes: 1 }, /both minutes and steps/],
    [{ variants: { 'a b': {}, 'A/b': {} } }, /share a folder/],
    [{ variants: { a: {}, b: { 'model.sintax': false } } }, /In "b": There is no setting "model.sintax"/],
    [{ method: 'cae', grid: { 'training.batch': [8, 9] } }, /batch=9.*even number/],
    [{ evaluate: { to: ['happy'] } }, /no style "happy"/],
    [{ corpus: undefined }, /names no corpus/],
  ])('is refused before any training: %j', (content, message) => refused(plan(content), message));

  it.each([
    ['sast', ['model.syntax', 'model.discrimination', 'model.backTranslation', 'model.consistency']],
    ['cae', ['model.cycle', 'model.adversarial']],
  ])("of %s's ablations takes away one part in each variant", async (method, parts) => {
    const sweep = await readSweep(`sweeps/${method}-ablations.json`);
    const { trials } = await planSweep({ ...sweep, corpus: shortCorpus, seeds: [1] }, tempFolder(), {});
    const [whole, ...ablated] = trials.map(({ identity }) => identity);
    expect(whole.method).toBe(method);
    const changes = ablated.map((settings) =>
      Object.entries(settings).filter(([key, value]) => String(value) !== String(whole[key])),
    );
    expect(changes).toEqual(parts.map((key) => [[key, expect.toBeOneOf([0, false])]]));
  });
});

it('never passes a trial off as one with other settings', async () => {
  const out = tempFolder();
  const [short, long] = [await plan({ steps: 5 }, out), await plan({ steps: 6 }, out)];
  await makeFolders(short);
  // Until it begins, a trial may change. A job that was queued before the change is then turned down.
  await checkFolders(long);
  await makeFolders(long);
  await refused(trainTrial(short.trials[0].train, {}, new AbortController().signal), /other settings/);
  writeFileSync(join(long.trials[0].train.folder, 'last.safetensors'), '');
  await checkFolders(await plan({ steps: 6, seeds: [1, 2] }, out));
  await refused(checkFolders(short), /training.steps is 6, and now it is 5/);
});

it('gives the mean and the sample deviation for each point and decoding', () => {
  expect(spread([2, 4, 9])).toMatchObject({ mean: 5, deviation: Math.sqrt(13) });
  const copy = { name: 'copy', copy: true, accuracy: 1, bleu: null };
  const trial = (point, seed, accuracy) => {
    const name = `${point}, seed ${seed}`;
    const rows = [
      copy,
      { name, accuracy, bleu: null },
      { name: `${name}, beam 4`, accuracy: accuracy + 5, bleu: null },
    ];
    return { point, name, seed, evaluation: { results: { rows } } };
  };
  expect(sweepTable(sweepRows([copy], [trial('a', 1, 80), trial('a', 2, 90), trial('b', 1, 50)]))).toEqual({
    header: ['System', 'Seeds', 'Accuracy'],
    rows: [
      ['copy', '–', '1.0'],
      ['a', '2', '85.0 ±7.1'],
      ['a, beam 4', '2', '90.0 ±7.1'],
      ['b', '1', '50.0'],
      ['b, beam 4', '1', '55.0'],
    ],
  });
});
