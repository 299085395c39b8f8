import type { Gathered } from './collector.js';
import { distinct, fingerprints } from './fingerprint.js';

const SHARE = 0.05;
const MOST = 1000;

/**
 * Moves training texts to the splits that the corpus lacks, and returns how many copies of them it dropped.
 * A text is chosen by its seeded hash, so the order of rows does not matter and no copy stays behind in training.
 */
export function holdOut(style: Gathered, missing: ('dev' | 'test')[], seed: number): number {
  const { train } = style.texts;
  const prints = fingerprints(train, seed);
  const order = distinct(prints);
  const size = order.length <= missing.length ? 0 : Math.max(1, Math.min(MOST, Math.round(SHARE * order.length)));
  // Dev takes the lowest hashes and test the highest, so that giving one of them does not change the other.
  const [low, high] = [missing.includes('dev') ? size : 0, missing.includes('test') ? size : 0];
  const stays = (_: unknown, index: number): boolean =>
    prints[index] >= order[low] && prints[index] <= order[order.length - 1 - high];
  const moved = new Set<number>();
  train.forEach((text, index) => {
    if (stays(text, index) || moved.has(prints[index])) return;
    moved.add(prints[index]);
    style.texts[prints[index] < order[low] ? 'dev' : 'test'].push(text);
  });
  style.texts.train = train.filter(stays);
  style.tags = style.tags.filter(stays);
  return train.length - style.texts.train.length - moved.size;
}
