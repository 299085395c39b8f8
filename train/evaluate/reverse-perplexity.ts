import { TstError } from '../../runtime/src/errors.js';
import type { Corpus } from '../data/corpus.js';
import { sourcesOf, styleIndex, type Selection } from './directions.js';
import type { Judges } from './judges/judges.js';
import type { SystemOutputs } from './systems.js';

/** How many training texts each system rewrites, over all its directions. */
const TRAINING_TEXTS = 20_000;

/** Up to `count` line numbers, evenly spread, since a corpus may be sorted. */
function spread(length: number, count: number): number[] {
  const taken = Math.min(length, Math.ceil(count));
  return Array.from({ length: taken }, (_, index) => Math.floor((index * length) / taken));
}

async function trainingRewrites(corpus: Corpus, { system, rewrites }: SystemOutputs): Promise<string[]> {
  const outputs: string[][] = [];
  for (const direction of rewrites) {
    const lines = spread(sourcesOf(corpus, 'train', direction).length, TRAINING_TEXTS / rewrites.length);
    outputs.push(await system.rewrite('train', direction, lines));
  }
  return outputs.flat();
}

/**
 * Reverse perplexity (Zhao et al. 2018): an LSTM language model learns from a system's rewrites and is scored on real
 * text of the target styles. The figure depends on how many rewrites there are, so all systems use the same split.
 */
export async function reversePerplexities(
  corpus: Corpus,
  judges: Judges,
  systems: SystemOutputs[],
  { split }: Selection,
): Promise<{ split: string; perplexities: number[] }> {
  const useTraining = systems.every(({ system, rewrites }) => rewrites.every((each) => system.offers('train', each)));
  // Rewrites of a split repeat much of it, so real text comes from one that no rewrite was made from.
  const heldOut = useTraining ? split : split === 'test' ? 'dev' : 'test';
  const perplexities: number[] = [];
  for (const outputs of systems) {
    const targets = [...new Set(outputs.rewrites.map(({ to }) => to))];
    const real = targets.flatMap((to) => corpus.texts[heldOut][styleIndex(corpus, to)]).filter((text) => text !== '');
    if (real.length === 0) {
      throw new TstError(`Reverse PPL needs real ${targets.join(' or ')} text. Add some to the ${heldOut} split.`);
    }
    const texts = useTraining
      ? await trainingRewrites(corpus, outputs)
      : outputs.rewrites.flatMap((each) => each.outputs);
    perplexities.push(await judges.reversePerplexity(outputs.system.name, texts, real));
  }
  return { split: useTraining ? 'train' : split, perplexities };
}
