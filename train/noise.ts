import type { Random } from './random.js';

/** Drops each word with the chance `wordDrop`, and moves none more than `shuffle` places (Lample et al. 2018). */
export function corrupt(
  tokens: readonly number[],
  noise: { wordDrop: number; shuffle: number },
  random: Random,
): number[] {
  const kept = tokens.filter(() => !random.chance(noise.wordDrop));
  return (kept.length > 0 ? kept : [random.pick(tokens)])
    .map((token, at) => ({ token, place: at + random.next() * (noise.shuffle + 1) }))
    .sort((a, b) => a.place - b.place)
    .map(({ token }) => token);
}
