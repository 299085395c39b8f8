// Toy tasks that are really learnt, judged on unseen sentences through an exported bundle.
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { tempFolder } from '../support/cli.js';
import { refused } from '../support/corpora.js';
import { ADJECTIVES } from '../support/toy.js';
import { kept, rewrite, shareRight, shortFiles, shortSentences, trainTiny } from '../support/training.js';

const THREE = ['negative', 'positive', 'unsure'];
const directions = (styles) => styles.flatMap((from) => styles.filter((to) => to !== from).map((to) => [from, to]));
const RECIPES = {
  fast: { steps: 160, set: {} },
  // Its decoder spells the content out. A soft temperature keeps the discriminator's gradient alive once it does.
  small: {
    steps: 360,
    set: {
      'model.embedding': 24,
      'model.hidden': 24,
      'model.tied': false,
      'model.wordDrop': 0.15,
      'model.shuffle': 0,
      'model.discrimination': 0.5,
      'model.temperature': 2,
      'training.batch': 24,
      'training.warmUpShare': 0.7,
      'training.warmUpRate': 0.015,
      'training.mainRate': 0.008,
    },
  },
};
const runs = {};

async function expectLearnt(run, styles, options?) {
  for (const [from, to] of directions(styles)) {
    expect(await shareRight(run, from, to, options), `${from} to ${to}`).toBeGreaterThanOrEqual(0.9);
  }
}

beforeAll(async () => {
  for (const [preset, recipe] of Object.entries(RECIPES)) runs[preset] = await trainTiny({ preset, ...recipe });
});

describe.each(Object.keys(RECIPES))('the preset %s', (preset) => {
  it('learns to change the style and nothing else', async () => {
    expect(runs[preset].best).toMatchObject({ collapsed: false, accuracy: expect.toSatisfy((x) => x >= 90) });
    await expectLearnt(runs[preset].out, ['negative', 'positive']);
  });

  it('does as well with a reranked beam, from 8-bit weights', () =>
    expectLearnt(runs[preset].out, ['negative', 'positive'], { beam: 4, int8: true }));

  it('learns three styles in one model', async () => {
    const { out } = await trainTiny({ preset, ...RECIPES[preset], corpus: tempFolder(shortFiles(THREE)) });
    await expectLearnt(out, THREE);
  });
});

describe('an ablation', () => {
  /** The losses and the weights after a few more main steps. */
  async function ablated(preset, set) {
    const main = {
      ...RECIPES[preset].set,
      'training.warmUpShare': 0,
      'validation.times': 1,
      'validation.sentences': 4,
    };
    const { events, out, end } = await trainTiny({ init: runs[preset].out, steps: 2, set: { ...main, ...set } });
    expect(end).toBe('finished');
    return { losses: events.findLast(({ type }) => type === 'step').losses, tensors: (await kept(out)).tensors };
  }

  it.each([
    [{ 'model.syntax': false }, ['back', 'dis']],
    [{ 'model.consistency': 0 }, ['back', 'dis']],
    [{ 'model.discrimination': 0 }, ['back', 'cons']],
    [{ 'model.backTranslation': 0 }, ['cons', 'dis']],
  ])("of the paper's recipe, %j, trains only %j", async (set, terms) => {
    const { losses, tensors } = await ablated('small', set);
    expect(Object.keys(losses).sort()).toEqual([...terms, 'loss']);
    expect('tags.kernel' in tensors).toBe(!('model.syntax' in set));
  });

  it('of the fast recipe changes what is learnt', async () => {
    const sets = [{}, { 'model.syntax': false }, { 'model.teaching': 0 }, { 'model.backTranslation': 0 }];
    const results = [];
    for (const set of sets) results.push(await ablated('fast', set));
    expect(new Set(results.map(({ tensors }) => tensors['gate.kernel'].data.join())).size).toBe(sets.length);
    expect(results.map(({ losses }) => 'tags' in losses)).toEqual([true, false, true, true]);
  });

  it('that leaves nothing to learn from is refused', () =>
    refused(ablated('small', { 'model.discrimination': 0, 'model.backTranslation': 0 }), /both 0/));
});

describe('--pairs', () => {
  it('teaches what unpaired text cannot show: which word becomes which', async () => {
    const paired = (text) => text.replace('bad', 'great').replace('awful', 'good');
    const rows = shortSentences('train', 'negative')
      .slice(0, 60)
      .map((text) => `${text},${paired(text)}`);
    const pairs = join(tempFolder({ 'pairs.csv': ['negative,positive', ...rows].join('\n') }), 'pairs.csv');
    const texts = shortSentences('test', 'negative');
    const agreement = async (run) =>
      (await rewrite(run, texts, { to: 'positive' })).filter((text, at) => text === paired(texts[at])).length /
      texts.length;

    // At the tiny size and its high rate, the two adjectives of a style become one word to the model.
    const set = {
      'model.embedding': 48,
      'model.hidden': 48,
      'training.warmUpRate': 0.004,
      'training.warmUpShare': 1,
      'training.pairShare': 0.75,
      'validation.times': 1,
    };
    expect(await agreement((await trainTiny({ steps: 240, set })).out)).toBeLessThan(0.8);
    expect(await agreement((await trainTiny({ steps: 240, set, pairs })).out)).toBeGreaterThanOrEqual(0.95);
  });
});

describe('--init', () => {
  it('learns a new word in a few steps, which are too few from nothing', async () => {
    const adjectives = { negative: [...ADJECTIVES.negative, 'dreadful'], positive: ADJECTIVES.positive };
    const request = {
      corpus: tempFolder(shortFiles(undefined, adjectives)),
      steps: 12,
      set: { 'training.warmUpShare': 1, 'training.warmUpRate': 0.01 },
    };
    const [tuned, fresh] = [await trainTiny({ ...request, init: runs.fast.out }), await trainTiny(request)];
    const right = (run) => shareRight(run, 'negative', 'positive', { adjectives, force: true });
    expect(await right(tuned.out)).toBeGreaterThanOrEqual(0.9);
    expect(await right(fresh.out)).toBeLessThan(0.5);

    const [earlier, later] = [await kept(runs.fast.out, 'best'), await kept(tuned.out)];
    expect(later.vocabulary.toSorted()).toEqual([...earlier.vocabulary, 'dreadful'].sort());
    expect(later.ancestors).toEqual([{ corpus: earlier.corpus.hash, steps: earlier.progress.steps }]);
  });

  it.each([
    [{ set: { 'model.hidden': 8 } }, /shape, but forward\.kernel is \[16, 48\] there and \[16, 24\] here/],
    [{ method: 'cae' }, /names a sast model, and you asked for cae/],
  ])('refuses %j', (request, message) => refused(trainTiny({ init: runs.fast.out, steps: 1, ...request }), message));
});
