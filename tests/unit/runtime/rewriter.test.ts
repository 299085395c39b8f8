import { describe, expect, it } from 'vitest';
import { Rewriter } from '../../../runtime/src/model/rewriter.js';
import { applyEdits } from '../../../runtime/src/text/edits.js';
import { indexTerms } from '../../../runtime/src/text/locks.js';
import { readPieces } from '../../../runtime/src/text/piece.js';
import { UNKNOWN, Vocabulary } from '../../../runtime/src/text/vocabulary.js';

const vocabulary = new Vocabulary([
  'the',
  'food',
  'was',
  'awful',
  'great',
  ...Array.from({ length: 60 }, (_, at) => `w${at}`),
  'war',
]);

/** Rewrites to style 1 with a decoder that answers `held` while unknown words are locked, and otherwise `free`. */
async function rewrite(text, held, free, { copy = true, source = 0, requests = [], force = false } = {}) {
  const search = {
    classify: async (sentences) =>
      sentences.map((ids) => (ids.includes(vocabulary.id('great')) ? [0.1, 0.8, 0.1] : [0.3, 0.1, 0.6])),
    decode: async (batch) =>
      batch.map((request) => {
        requests.push(request);
        const output = request.locked[request.tokens.indexOf(UNKNOWN)] ? held : free;
        return [{ tokens: vocabulary.encode(output.split(' ')), score: 0 }];
      }),
  };
  const pieces = readPieces(text, vocabulary, 20, indexTerms([]));
  const [[best]] = await new Rewriter(search as never, vocabulary, copy).rewrite(pieces, {
    target: 1,
    source,
    force,
  } as never);
  return applyEdits(text, best.edits);
}

describe('an unknown word', () => {
  it('stays when the style changes without it', async () => {
    expect(await rewrite('the gnocchi was awful', 'the ? was great', 'the food was great')).toBe(
      'the gnocchi was great',
    );
  });

  it('goes when it is the style', async () => {
    expect(await rewrite('food was ghastly', 'food was ?', 'food was great')).toBe('food was great');
    expect(await rewrite('food was ghastly', 'food was great ?', 'food was great')).toBe('food was great');
  });

  it('stays when losing it would not help, when it is a name, or when the decoder cannot copy', async () => {
    expect(await rewrite('food was ghastly', 'food was ?', 'food was awful')).toBe('food was ghastly');
    expect(await rewrite('food was Zoë', 'food was ?', 'food was great')).toBe('food was Zoë');
    expect(await rewrite('food was ghastly', 'food was ?', 'food was great', { copy: false })).toBe('food was ghastly');
  });
});

it('leaves a sentence alone, unless forced, when its rewrite is no nearer to the target', async () => {
  expect(await rewrite('the food was awful', '', 'the food')).toBe('the food was awful');
  expect(await rewrite('the food was awful', '', 'the food', { force: true })).toBe('the food');
});

it('leaves another language alone, unless forced', async () => {
  const args = ['das essen war kalt', '? ? great ?', '? ? great ?'] as const;
  expect(await rewrite(...args)).toBe('das essen war kalt');
  expect(await rewrite(...args, { force: true })).toBe('das essen great kalt');
  expect(await rewrite('the foo bar baz awful', 'the ? ? ? great', '')).toBe('the foo bar baz great');
});

it('takes the likeliest other style as the source when none is named', async () => {
  const requests = [];
  await rewrite('food was awful', '', 'food was great', { source: null, requests });
  expect(requests).toMatchObject([{ source: 2, target: 1 }]);
});

it('gives a doubtful sentence the benefit of the doubt when the model has one target', async () => {
  const [great, pieces] = [vocabulary.id('great'), readPieces('food was awful', vocabulary, 20, indexTerms([]))];
  const changes = async (chance, oneTarget) => {
    const search = {
      classify: async (sentences) => sentences.map((ids) => (ids.includes(great) ? [0.1, 0.9] : [1 - chance, chance])),
      decode: async (batch) => batch.map(() => [{ tokens: vocabulary.encode(['food', 'was', 'great']), score: 0 }]),
    };
    const rewriter = new Rewriter(search as never, vocabulary, true, oneTarget);
    return (await rewriter.rewrite(pieces, { target: 1, source: 0 } as never))[0][0].edits.length;
  };
  expect([await changes(0.3, false), await changes(0.3, true), await changes(0.2, true)]).toEqual([1, 0, 1]);
});
