import { writeFileSync } from 'node:fs';
import { isWritable } from '../../../runtime/src/text/align.js';
import { FIRST_WORD } from '../../../runtime/src/text/vocabulary.js';
import { weightsOnly, type Checkpoint } from '../../../train/checkpoint/checkpoint.js';
import { encodeSafetensors } from '../../../train/checkpoint/safetensors.js';
import type { Corpus } from '../../../train/data/corpus.js';

/** What every part of the benchmark works with. */
export interface Setting {
  corpusPath: string;
  corpus: Corpus;
  checkpointPath: string;
  checkpoint: Checkpoint;
  /** The checkpoint, exported both ways. */
  bundles: { int8: string; float32: string };
  /** Dev texts of one style, and the style to write them in. */
  texts: string[];
  to: string;
  folder: string;
  python?: string;
  /** One, and all the cores. */
  cores: number[];
  rounds: number;
  /** Scales how much work a round has. */
  size: number;
  /** Gigaflops of matrix products on one core. */
  rate: number;
}

/** The ids that a copy decoder never writes, beside the control symbols. */
export const copyOnly = (words: readonly string[]): number[] =>
  words.flatMap((word, at) => (isWritable(word) ? [] : [FIRST_WORD + at]));

/** Writes the weights for the peer, and returns the arguments of its `load`. */
export function forPeer(path: string, { tensors, vocabulary }: Pick<Checkpoint, 'tensors' | 'vocabulary'>) {
  writeFileSync(path, encodeSafetensors({ metadata: {}, tensors: new Map(Object.entries(weightsOnly(tensors))) }));
  return { weights: path, words: vocabulary, banned: [...Array(FIRST_WORD).keys(), ...copyOnly(vocabulary)] };
}

/** The floating-point operations of the products with weights: for a source token, a decoder step, a word and a token classified. */
export function operations({ tensors }: Pick<Checkpoint, 'tensors'>) {
  const of = (pattern: RegExp): number =>
    Object.entries(tensors).reduce((total, [name, { data }]) => total + (pattern.test(name) ? 2 * data.length : 0), 0);
  return {
    token: of(/^(forward|backward)\.(kernel|recurrent)/),
    step: of(/^(decoder\.(kernel|recurrent)|attention|cursor|jumps\.kernel|gate\.kernel)/),
    tag: of(/^tags\.kernel/),
    word: of(/^projection\.kernel/) + of(/^words\.bias/) * tensors.embedding.dims[1],
    classified: of(/^classifier\.filters\d+\.kernel/),
  };
}
