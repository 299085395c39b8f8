import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { applyEdits, loadModel, TstError } from '../../../runtime/src/node.js';
import { anyText } from '../../support/any-text.js';
import { swapBundle } from '../../support/swap-bundle.js';

const to = 'positive';
let model;
beforeAll(async () => void (model = await loadModel(swapBundle(), { device: 'cpu', threads: 1 })));
afterAll(() => model.dispose());
const rewrite = async (text, options = {}) => (await model.transfer(text, { to, ...options })).text;

describe('transfer', () => {
  it('gives the text, its edits and the confidence', async () => {
    expect(await model.transfer("The pizza at Zoë's was awful!", { to })).toEqual({
      text: "The pizza at Zoë's was great!",
      edits: [{ start: 23, end: 28, text: 'great' }],
      confidence: Number((1 / (1 + Math.exp(-3))).toFixed(4)),
    });
    expect([model.styles, model.device, model.fallbacks]).toEqual([['negative', 'positive'], 'cpu', []]);
  });

  it('keeps everything between and around the sentences', async () => {
    expect(await rewrite('\ufeff  A bad place.\r\n\r\n- 3 zorblax were AWFUL 😡 https://example.com/bad\n你好 ')).toBe(
      '\ufeff  An excellent place.\r\n\r\n- 3 zorblax were GREAT 😡 https://example.com/bad\n你好 ',
    );
  });

  it('rewrites an over-long sentence to its end', async () => {
    const long = (word) => `${`the food at 12 was ${word} for the staff, and `.repeat(40)}it was ${word}.`;
    expect((await rewrite(long('awful'))).replaceAll('excellent', 'great')).toBe(long('great'));
  });

  it('gives back a text with nothing to read, and is unsure of it', async () => {
    for (const text of ['', ' \n', '12 😀', 'Привет']) {
      expect(await model.transfer(text, { to, force: true })).toEqual({ text, edits: [], confidence: 0.5 });
    }
    expect(await model.transfer([], { to })).toEqual([]);
  });

  it('leaves a sentence that has the style alone, unless forced', async () => {
    const text = 'Great food and kind staff but bad pizza. It was awful.';
    expect(await rewrite(text)).toBe('Great food and kind staff but bad pizza. It was great.');
    expect(await rewrite(text, { force: true })).toBe('Great food and kind staff but excellent pizza. It was great.');
  });

  it('reports the least confident sentence, as it stands after `keep`', async () => {
    const result = await model.transfer('It was awful. The staff were rude.', { to, keep: ['RUDE'] });
    expect(result.text).toBe('It was great. The staff were rude.');
    expect(result.confidence).toBeCloseTo(1 / (1 + Math.exp(3)), 3);
  });

  it('changes a capitalised style word only where the style hangs on it', async () => {
    expect(await rewrite('The food was Awful.')).toBe('The food was Great.');
    expect(await rewrite('We hate the awful food at Bad Pizza.')).toBe('We love the great food at Bad Pizza.');
  });

  it('gives distinct alternatives, best first, across sentences', async () => {
    const input = 'It was awful. We hate it.';
    const { alternatives, ...best } = await model.transfer(input, { to, alternatives: 4 });
    expect(best.text).toBe('It was great. We love it.');
    expect(alternatives[0]).toEqual(best);
    expect(alternatives[1].text).toBe('It was great. We great it.');
    expect(new Set(alternatives.map(({ text }) => text)).size).toBe(4);
    for (const { text, edits } of alternatives) expect(applyEdits(input, edits)).toBe(text);
    expect(await model.transfer(input, { to, beam: 4 })).toEqual(best);
  });

  it('needs no `to` when there is one target, and refuses the other styles', async () => {
    const oneWay = await loadModel(swapBundle({ targets: [to] }), { threads: 1 });
    expect((await oneWay.transfer('bad')).text).toBe('excellent');
    await expect(oneWay.transfer('great', { to: 'negative' })).rejects.toThrow('"to" must be one of positive');
    await oneWay.dispose();
  });

  it.each([
    ['a', {}, /Name the style.*negative, positive/],
    ['a', { to: 'formal' }, /"to" must be one of negative, positive, not "formal"/],
    ['a', { to, from: to }, /both "positive"/],
    ['a', { to, keep: 'pizza' }, /"keep" must be a list of strings/],
    ['a', { to, strength: NaN }, /"strength" must be a number from 0 to 1/],
    ['a', { to, beam: 1.5 }, /"beam" must be a whole number/],
    ['a', { to, alternatives: 0 }, /"alternatives" must be/],
    ['a', { to, signal: {} }, /AbortSignal/],
    ['a', { target: to }, /Unknown option "target"/],
    ['a', to, /options must be an object/],
    [undefined, { to }, /Pass a string/],
    [['a', 5], { to }, /Text 1 of the list/],
  ])('refuses %j with %j', async (text, options, message) => {
    const error = await model.transfer(text, options).catch((error) => error);
    expect(error).toBeInstanceOf(TstError);
    expect(error.message).toMatch(message);
  });

  it('gives edits that lead to the text, and the same result alone as in a batch', async () => {
    const texts = fc.sample(anyText, { seed: 7, numRuns: 300 });
    const results = await model.transfer(texts, { to, force: true });
    expect(results.filter(({ edits }) => edits.length > 0).length).toBeGreaterThan(30);
    for (const [at, text] of texts.entries()) {
      const spliced = results[at].edits.reduceRight(
        (all, e) => all.slice(0, e.start) + e.text + all.slice(e.end),
        text,
      );
      expect(spliced).toBe(results[at].text);
      expect(await model.transfer(text, { to, force: true })).toEqual(results[at]);
    }
  });

  it('keeps the order of more texts than are read at once', async () => {
    const texts = Array.from({ length: 5000 }, (_, at) => `${at} ${'and '.repeat(at % 2)}bad`);
    const results = await model.transfer(texts, { to });
    expect(results.map(({ text }) => text)).toEqual(texts.map((text) => text.replace('bad', 'excellent')));
  });
});

describe('classify', () => {
  it('judges a text and each of its sentences', async () => {
    const [one, two] = await model.classify(['It was bad.', 'It was bad. We love it and it was great.']);
    expect(one).toMatchObject({ style: 'negative', confidence: 0.9526, probabilities: { positive: 0.0474 } });
    expect(two.style).toBe('positive');
    expect(two.sentences).toMatchObject([
      { start: 0, end: 11, style: 'negative' },
      { start: 12, end: 40, style: 'positive' },
    ]);
    expect((await model.classify('<p><b>Bad</b> food</p>')).sentences).toMatchObject([{ start: 6, end: 18 }]);
  });
});

describe.each(['cpu', 'wasm'] as const)('calls on %s', (device) => {
  it('may overlap, fail and be aborted without harm to the others', async () => {
    const own = await loadModel(swapBundle(), { device, threads: 1 });
    const controller = new AbortController();
    const many = Array(50_000).fill('The food was awful and the staff were rude.');
    const calls = Promise.allSettled([
      own.transfer(many, { to, signal: controller.signal }),
      own.transfer('bad', { to }),
      own.transfer('bad', { to: 'none' }),
      own.transfer('great', { to: 'negative', beam: 3 }),
      own.transfer('bad', { to, signal: AbortSignal.abort() }),
    ]);
    setTimeout(() => controller.abort());
    const disposed = own.dispose();
    const outcomes = (await calls).map((call) => (call.status === 'fulfilled' ? call.value.text : call.reason.name));
    expect(outcomes).toEqual(['AbortError', 'excellent', 'TstError', 'awful', 'AbortError']);
    await Promise.all([disposed, own.dispose()]);
    await expect(own.classify('bad')).rejects.toThrow('has been disposed');
  });
});
