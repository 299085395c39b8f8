import { rowOf, sentenceFeeds } from './decoding.js';
import type { Network } from './graph.js';

/** Each sentence's probability of each style. */
export async function classify(network: Network, sentences: readonly ArrayLike<number>[]): Promise<Float32Array[]> {
  if (sentences.length === 0) return [];
  const { probabilities } = await network.classifier.run(sentenceFeeds(sentences, network.width));
  return sentences.map((_, row) => rowOf(probabilities, row));
}
