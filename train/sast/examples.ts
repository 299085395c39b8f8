// Turns (source, target) sentences into the tensors that the losses read.
import { sentenceFeeds } from '../../runtime/src/decode/decoding.js';
import { floats, ints, padded, type Values } from '../../runtime/src/decode/graph.js';
import { END, PAD, UNKNOWN } from '../../runtime/src/text/vocabulary.js';
import { paddedWidth } from '../data/batches.js';
import type { Tagger } from '../data/tags.js';
import { dropoutMask } from '../nn/weights.js';
import type { Random } from '../random.js';
import type { SastSettings } from './settings.js';

/** The word head runs only where a word is written, and has room for this share of a batch's steps. */
const WRITTEN_SHARE = 0.3;

export interface Example {
  source: readonly number[];
  output: readonly number[];
  /** The output's style. */
  target: number;
  /** The output's labels, where the user gave them. */
  tags?: readonly number[];
  /** How much the example counts. The default is 1. */
  weight?: number;
}

export interface ExampleContext {
  settings: SastSettings;
  tagger?: Tagger;
  random: Random;
  /** Defaults to the narrowest that holds every example. */
  width?: number;
}

function widthOf(examples: readonly Example[]): number {
  return paddedWidth(1 + Math.max(...examples.flatMap(({ source, output }) => [source.length, output.length])));
}

/** For each output token, the source position that it is copied from, or -1. The copies are a longest common subsequence. */
export function origins(source: readonly number[], output: readonly number[]): number[] {
  const width = output.length + 1;
  const common = new Uint8Array((source.length + 1) * width);
  for (let i = source.length - 1; i >= 0; i--) {
    for (let j = output.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] = source[i] === output[j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  const result = output.map(() => -1);
  for (let i = 0, j = 0; i < source.length && j < output.length;) {
    if (source[i] === output[j]) result[j++] = i++;
    else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) i++;
    else j++;
  }
  return result;
}

/** What the copy gate is to do at each step, and the steps at which a word is written. */
function editFeeds(examples: readonly Example[], width: number, { settings, random }: ExampleContext): Values {
  const [cursors, pointers]: number[][][] = [[], []];
  const writes = new Float32Array(examples.length * width);
  const written: { step: number; word: number; weight: number }[] = [];
  examples.forEach(({ source, output, weight = 1 }, row) => {
    const from = [...origins(source, output), source.length];
    cursors[row] = from.map((_, step) => 1 + (from.findLast((origin, earlier) => earlier < step && origin >= 0) ?? -1));
    pointers[row] = from.map((_, step) => from.find((origin, later) => later >= step && origin >= 0)!);
    output.forEach((word, step) => {
      if (from[step] >= 0) return;
      writes[row * width + step] = 1;
      if (word !== UNKNOWN && word < settings.writable) written.push({ step: row * width + step, word, weight });
    });
  });
  const room = Math.ceil(examples.length * width * WRITTEN_SHARE);
  const kept = random.shuffle(written).slice(0, room);
  while (kept.length < room) kept.push({ step: 0, word: PAD, weight: 0 });
  return {
    cursor: padded(cursors, width),
    pointers: padded(pointers, width),
    writes: floats(writes, [examples.length, width]),
    writtenSteps: ints(kept.map(({ step }) => step)),
    writtenWords: ints(kept.map(({ word }) => word)),
    writtenWeights: floats(kept.map(({ weight }) => weight)),
  };
}

export function exampleFeeds(examples: readonly Example[], context: ExampleContext): Values {
  const { settings, tagger, random, width = widthOf(examples) } = context;
  const rows = examples.length;
  const weights = new Float32Array(rows * width);
  examples.forEach(({ output, weight = 1 }, row) => weights.fill(weight, row * width, row * width + output.length + 1));
  const matrix = (of: (example: Example) => readonly number[]): Values[string] => padded(examples.map(of), width);
  const sources = examples.map(({ source }) => source);
  return {
    ...sentenceFeeds(sources, () => width),
    target: ints(examples.map(({ target }) => target)),
    previous: matrix(({ output }) => [PAD, ...output]),
    words: matrix(({ output }) => [...output, END]),
    weights: floats(weights, [rows, width]),
    ...(settings.syntax && tagger && { tags: matrix(({ output, tags }) => tags ?? tagger.tag(output)) }),
    ...(settings.copy && editFeeds(examples, width, context)),
    ...(settings.dropout > 0 && {
      dropout: dropoutMask(random, [rows, settings.embedding], settings.dropout),
      featureDropout: dropoutMask(random, [rows, 1, 4 * settings.hidden], settings.dropout),
    }),
  };
}
