import { setImmediate as turn } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Abandoned, Batcher } from '../../../cli/serve/batcher.js';

/** Its runners put the work's name before each text, and fail on the text "!". */
function setUp(runners = 1) {
  const batches: string[][] = [];
  const run = async (work: string, texts: string[]) => {
    batches.push(texts);
    await turn();
    if (texts.includes('!')) throw new Error('broken');
    return texts.map((text) => work + text);
  };
  return { batches, batcher: new Batcher(Array(runners).fill(run)) };
}
const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index));

describe('the batcher', () => {
  it('merges only requests for the same work, and gives each its own results', async () => {
    const { batcher, batches } = setUp();
    const answers = [batcher.submit('a', ['1']), batcher.submit('b', ['2']), batcher.submit('a', ['3', '4'])];
    expect(batcher.pending).toBe(4);
    expect(await Promise.all(answers)).toEqual([['a1'], ['b2'], ['a3', 'a4']]);
    expect(batches).toEqual([['1', '3', '4'], ['2']]);
    expect(batcher).toMatchObject({ pending: 0, done: { texts: 4, batches: 2 } });
  });

  it('spreads a long request over the runners, keeps its order, and lets a short one pass', async () => {
    const { batcher, batches } = setUp(2);
    const [long] = await Promise.all([batcher.submit('a', numbers(1000)), batcher.submit('a', ['short'])]);
    expect(long).toEqual(numbers(1000).map((text) => `a${text}`));
    expect(batches.map(({ length }) => length)).toEqual([256, 256, 256, 233]);
    expect(batches[1][0]).toBe('short');
  });

  it('fails only the request whose text breaks a runner', async () => {
    const { batcher } = setUp();
    const [good, bad] = await Promise.allSettled([
      batcher.submit('a', ['1']),
      batcher.submit('a', ['!', ...numbers(600)]),
    ]);
    expect(good).toMatchObject({ value: ['a1'] });
    expect(bad).toMatchObject({ reason: { message: 'broken' } });
    expect(await batcher.submit('a', ['2'])).toEqual(['a2']);
    expect(batcher.pending).toBe(0);
  });

  it('drops the texts of a client that has gone', async () => {
    const { batcher, batches } = setUp();
    await expect(batcher.submit('a', numbers(600), () => batches.length > 0)).rejects.toBeInstanceOf(Abandoned);
    expect(batches).toHaveLength(1);
    expect(batcher.pending).toBe(0);
  });
});
