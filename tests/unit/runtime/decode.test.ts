// The searches, over networks whose scores are written out here.
import { describe, expect, it } from 'vitest';
import { beam } from '../../../runtime/src/decode/beam.js';
import { rowOf } from '../../../runtime/src/decode/decoding.js';
import { floats } from '../../../runtime/src/decode/graph.js';
import { greedy } from '../../../runtime/src/decode/greedy.js';
import { rerank } from '../../../runtime/src/decode/rerank.js';
import { END, PAD, UNKNOWN } from '../../../runtime/src/text/vocabulary.js';
import { Random } from '../../../train/random.js';

const [A, B, C, D, BAD, GOOD, WORDS] = [3, 4, 5, 6, 7, 8, 9];
const matrix = (rows) => floats(rows.flat(), [rows.length, rows[0].length]);
const logs = (chances, length) => Array.from({ length }, (_, at) => Math.log(chances[at] ?? 1e-9));

/**
 * `script({ source, written, cursor })` gives the chances of the next `words` by id, and for a copy decoder the chance
 * to `write` and that of each `jump` from the cursor. The output so far travels in the state, as a real decoder's does.
 */
function scripted(copy, script) {
  const histories = [[]];
  return {
    copy,
    encoder: {
      run: async ({ tokens, target }) => ({
        memory: tokens,
        state: floats(
          target.data.map(() => 0),
          [target.dims[0], 1],
        ),
      }),
    },
    decoder: {
      async run({ previous, cursor, memory, state }) {
        const rows = [...previous.data].map((token, row) => {
          const written = token === PAD ? [] : [...histories[state.data[row]], token];
          const at = cursor.data[row];
          const {
            words = {},
            write = 0.5,
            jump = [1],
          } = script({ source: [...rowOf(memory, row)], written, cursor: at });
          return {
            next_state: [histories.push(written) - 1],
            features: logs(words, WORDS),
            gate: [Math.log(write / (1 - write))],
            pointer: logs([...new Array(at), ...jump], memory.dims[1]),
          };
        });
        return Object.fromEntries(Object.keys(rows[0]).map((name) => [name, matrix(rows.map((row) => row[name]))]));
      },
    },
    words: { run: async ({ features }) => ({ logits: features }) },
    classifier: {
      run: async ({ tokens }) => ({
        probabilities: matrix(
          Array.from({ length: tokens.dims[0] }, (_, row) =>
            rowOf(tokens, row).includes(GOOD) ? [0.1, 0.9] : [0.9, 0.1],
          ),
        ),
      }),
    },
  };
}

const request = (tokens, locked?) => ({ tokens, source: 0, target: 1, locked });

/** Chances that are drawn anew for each source and each output so far. */
function drawn({ source, written, cursor }) {
  const random = new Random(source.slice(0, source.indexOf(END)).join(), written.join(), cursor);
  const shares = (count) => {
    const odds = Array.from({ length: count }, () => random.next() ** 3);
    return odds.map((x) => x / odds.reduce((sum, y) => sum + y));
  };
  return { words: shares(WORDS), write: 0.05 + 0.9 * random.next(), jump: shares(4) };
}

describe('beam search', () => {
  it('finds the likelier sentence that greedy search misses', async () => {
    const next = { '': { [A]: 0.6, [B]: 0.4 }, [A]: { [C]: 0.4, [D]: 0.35, [GOOD]: 0.25 }, [B]: { [C]: 1 } };
    const network = scripted(false, ({ written }) => ({ words: next[written.join()] ?? { [END]: 1 } }));
    const ranked = (tokens, chance) => ({ tokens, score: expect.closeTo(Math.log(chance), 5) });
    expect(await greedy(network, [request([BAD])])).toEqual([ranked([A, C], 0.24)]);
    expect(await beam(network, [request([BAD])], 3)).toEqual([
      [ranked([B, C], 0.4), ranked([A, C], 0.24), ranked([A, D], 0.21)],
    ]);
  });

  it("adds up a copy decoder's gate, pointer and words", async () => {
    const network = scripted(true, ({ source, written, cursor }) =>
      source[cursor] !== BAD
        ? { write: 1e-9 }
        : written.at(-1) === GOOD
          ? { write: 1e-9, jump: [0, 1] }
          : { write: 0.7, words: { [GOOD]: 1 }, jump: [0.9, 0.1] },
    );
    expect(await beam(network, [request([A, BAD, B])], 3)).toEqual([
      [
        { tokens: [A, GOOD, B], origins: [0, -1, 2], score: expect.closeTo(Math.log(0.7), 5) },
        { tokens: [A, BAD, B], origins: [0, 1, 2], score: expect.closeTo(Math.log(0.27), 5) },
        { tokens: [A, B], origins: [0, 2], score: expect.closeTo(Math.log(0.03), 5) },
      ],
    ]);
  });

  it.each([false, true])('gives distinct rewrites, best first (copy gate: %s)', async (copy) => {
    const [found] = await beam(scripted(copy, drawn), [request([A, B, C, BAD, D])], 4);
    expect(new Set(found.map(({ tokens }) => tokens.join())).size).toBe(found.length);
    expect(found.length).toBeGreaterThanOrEqual(4);
    expect(found).toEqual(found.toSorted((a, b) => b.score - a.score));
  });
});

describe.each([
  ['greedy search', greedy],
  [
    'beam search',
    async (network, requests, options) => (await beam(network, requests, 3, options)).map(([best]) => best),
  ],
])('%s', (_, search) => {
  const best = async (network, tokens, options?) => (await search(network, [request(tokens)], options))[0].tokens;

  it.each([false, true])('gives a sentence the same rewrite in any batch (copy gate: %s)', async (copy) => {
    const random = new Random('batch');
    const requests = Array.from({ length: 30 }, () =>
      request(Array.from({ length: 1 + random.below(12) }, () => A + random.below(6))),
    );
    const together = await search(scripted(copy, drawn), requests);
    for (const [at, one] of requests.entries())
      expect(await search(scripted(copy, drawn), [one])).toEqual([together[at]]);
    expect(await search(scripted(copy, drawn), [])).toEqual([]);
  });

  it.each([
    ['a word', [A]],
    ['two words', [A, B]],
    ['three words', [A, B, C]],
  ])('breaks a loop of %s, which runs to the limit without the guards', async (_, loop) => {
    const network = scripted(false, ({ written }) => ({
      words: { [loop[written.length % loop.length]]: 0.999, [END]: 0.001 },
    }));
    const looping = await best(network, [BAD, GOOD, D, D], { guards: false });
    expect(looping.slice(0, 6)).toEqual([...Array(6).keys()].map((at) => loop[at % loop.length]));
    expect(looping.length).toBeLessThan(12);
    expect((await best(network, [BAD, GOOD, D, D])).length).toBeLessThanOrEqual(loop.length + 1);
  });

  it("keeps the source's own repetitions", async () => {
    const network = scripted(false, ({ source, written }) => ({ words: { [source[written.length] ?? END]: 1 } }));
    for (const tokens of [
      [A, A, B],
      [A, B, A, B, C],
    ])
      expect(await best(network, tokens)).toEqual(tokens);
  });

  it.each([false, true])('does not drop most of a sentence (copy gate: %s)', async (copy) => {
    const tokens = [A, B, C, D, BAD, GOOD, A, C, B, D];
    const network = scripted(copy, ({ source, written, cursor }) => ({
      words: { [source[written.length]]: 0.01, [END]: 0.99 },
      write: 1e-9,
      jump: Object.assign([0.01], { [tokens.length - cursor]: 0.99 }),
    }));
    expect(await best(network, tokens, { guards: false })).toHaveLength(1);
    expect((await best(network, tokens)).length).toBeGreaterThanOrEqual(3);
  });

  it('ends though the gate always wants to write, and writes no unknown word or number', async () => {
    const network = scripted(true, (moment) => ({
      write: 0.999,
      words: { ...drawn(moment).words, [PAD]: 1, [UNKNOWN]: 1, [D]: 1 },
    }));
    const [{ tokens, origins }] = await search(network, [request([A, B])], { copyOnly: [D] });
    expect(origins).toContain(-1);
    expect(tokens.length).toBeLessThan(10);
    expect(tokens.filter((token) => [PAD, UNKNOWN, END, D].includes(token))).toEqual([]);
  });

  it('never passes over a locked word', async () => {
    const network = scripted(true, () => ({ write: 1e-9, jump: [0.1, 0.9] }));
    const tokens = [A, B, C, D];
    expect(await best(network, tokens)).toEqual([B, D]);
    expect((await search(network, [request(tokens, [true, false, false, false])]))[0].tokens).toEqual([A, C]);
  });

  it.each([false, true])(
    'changes a doubtful word at full strength, and keeps it at none (copy gate: %s)',
    async (copy) => {
      const doubting = (change) =>
        scripted(copy, ({ source, written }) => {
          const next = source[written.length] ?? END;
          if (next !== BAD) return { words: { [next]: 1 }, write: 1e-9, jump: written.at(-1) === GOOD ? [0, 1] : [1] };
          return copy ? { write: change, words: { [GOOD]: 1 } } : { words: { [GOOD]: change, [BAD]: 1 - change } };
        });
      const middles = (change) =>
        Promise.all([0, 0.5, 1].map(async (strength) => (await best(doubting(change), [A, BAD, B], { strength }))[1]));
      expect(await middles(0.4)).toEqual([BAD, BAD, GOOD]);
      expect(await middles(0.6)).toEqual([BAD, GOOD, GOOD]);
    },
  );

  it('stops when it is aborted', async () => {
    const stop = new AbortController();
    const network = scripted(false, (moment) => (stop.abort(), drawn(moment)));
    await expect(best(network, [A, B, C], { signal: stop.signal })).rejects.toMatchObject({ name: 'AbortError' });
  });
});

describe('reranking', () => {
  const fluency = {
    logProbability: (_, tokens, at) => ([B, D].includes(tokens[at]) || tokens[at] === BAD ? -9 : -1),
    logPrior: () => -4,
    contentOf: (_, token) => ([BAD, GOOD].includes(token) ? 0.1 : 1),
  };
  const candidates = {
    model: { tokens: [A, C, BAD, D], score: -1 },
    style: { tokens: [GOOD, D], score: -2 },
    fluency: { tokens: [A], score: -3 },
    content: { tokens: [A, B, BAD], score: -4 },
  };
  const first = async (weights, strength?) => {
    const all = { model: 0, style: 0, residue: 0, fluency: 0, content: 0, ...weights };
    const network = scripted(false, drawn);
    return (await rerank(network, fluency, all, [request([A, B, BAD])], [Object.values(candidates)], strength))[0][0]
      .tokens;
  };

  it.each(Object.keys(candidates))('follows the %s score when only that counts', async (part) => {
    expect(await first({ [part]: 1 })).toEqual(candidates[part].tokens);
  });

  it('prefers a rewrite with no clause left in the source style', async () => {
    const asked = request([BAD, A, BAD]);
    const styled = {
      ...fluency,
      logProbability: (style, tokens, at) => (tokens[at] === BAD && style === asked.target ? -9 : -1),
    };
    const [half, whole] = [
      { tokens: [GOOD, A, BAD], score: -1 },
      { tokens: [GOOD, A, GOOD], score: -2 },
    ];
    const winner = async (residue) => {
      const weights = { model: 1, style: 0, residue, fluency: 0, content: 0 };
      return (await rerank(scripted(false, drawn), styled, weights, [asked], [[half, whole]]))[0][0].tokens;
    };
    expect([await winner(0), await winner(0.4)]).toEqual([half.tokens, whole.tokens]);
  });

  it('gives up content for style as the strength rises', async () => {
    expect(await first({ style: 1, content: 1.4 }, 0)).toEqual(candidates.content.tokens);
    expect(await first({ style: 1, content: 1.4 }, 1)).toEqual(candidates.style.tokens);
  });
});
