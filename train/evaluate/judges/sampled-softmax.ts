import type { Random } from '../../random.js';

export interface Candidates {
  /** Each chosen word id and its place among the candidates, in that order. */
  places: Map<number, number>;
  /** The log of how many words each candidate stands for. */
  logWeights: Float32Array;
}

/**
 * `count` words whose weighted sum estimates the softmax's denominator without bias: the targets and the commonest
 * words (the lowest ids) for themselves, and a uniform sample for all the rest. `count` must leave room for that sample after the
 * targets and the commonest quarter.
 */
export function sampleCandidates(targets: number[], vocabulary: number, count: number, random: Random): Candidates {
  const places = new Map<number, number>();
  const add = (id: number): void => void (places.has(id) || places.set(id, places.size));
  for (let id = 0; id < (vocabulary <= count ? vocabulary : count / 4); id++) add(id);
  targets.forEach(add);
  const certain = places.size;
  while (places.size < Math.min(count, vocabulary)) add(random.below(vocabulary));
  const logWeight = Math.log((vocabulary - certain) / (places.size - certain));
  return { places, logWeights: new Float32Array(places.size).fill(logWeight, certain) };
}
