// Turns sentences into the tensors that the losses read.
import { sentenceFeeds } from '../../runtime/src/decode/decoding.js';
import { floats, ints, padded, type Values } from '../../runtime/src/decode/graph.js';
import { END, PAD } from '../../runtime/src/text/vocabulary.js';
import { paddedWidth, type Sentence } from '../data/batches.js';
import { sampleCandidates } from '../evaluate/judges/sampled-softmax.js';
import type { Random } from '../random.js';

/** A sentence to write, and the noisy form of it that the encoder reads. */
export interface Example extends Sentence {
  source: number[];
}

/** The width that holds these sentences and END. */
export function widthOf(sentences: readonly Sentence[]): number {
  return paddedWidth(1 + Math.max(...sentences.map(({ tokens }) => tokens.length)));
}

export function encoderFeeds(sentences: readonly Sentence[]): Values {
  return {
    ...sentenceFeeds(
      sentences.map(({ tokens }) => tokens),
      paddedWidth,
    ),
    style: ints(sentences.map(({ style }) => style)),
  };
}

/** `candidates` is how many of the vocabulary's `words` the softmax runs over, or 0 for all. No source may be wider than `widthOf`. */
export function reconstructionFeeds(
  examples: readonly Example[],
  { words, candidates }: { words: number; candidates: number },
  random: Random,
): Values {
  const width = widthOf(examples);
  const outputs = examples.map(({ tokens }) => [...tokens, END]);
  const mask = padded(
    outputs.map((output) => output.map(() => 1)),
    width,
  );
  const feeds = {
    ...sentenceFeeds(
      examples.map(({ source }) => source),
      () => width,
    ),
    style: ints(examples.map(({ style }) => style)),
    previous: padded(
      examples.map(({ tokens }) => [PAD, ...tokens]),
      width,
    ),
    mask: floats(mask.data, mask.dims),
  };

  // The batch's own words must leave room for a sample of the others.
  const targets = [...new Set(outputs.flat())];
  let count = candidates || words;
  while (count < 2 * targets.length) count *= 2;
  if (count >= words) return { ...feeds, words: padded(outputs, width) };
  const { places, logWeights } = sampleCandidates(targets, words, count, random);
  return {
    ...feeds,
    words: padded(
      outputs.map((output) => output.map((word) => places.get(word)!)),
      width,
    ),
    candidates: ints([...places.keys()]),
    logWeights: floats(logWeights),
  };
}
