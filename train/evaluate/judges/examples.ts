import { Vocabulary } from '../../../runtime/src/text/vocabulary.js';

/** `sentences[style][line][position]` */
export type StyledSentences = string[][][];

/** A sentence as ids. Every style's examples have the same weight in all, and the mean weight is 1. */
export interface Labelled {
  ids: number[];
  style: number;
  weight: number;
}

/** The index of the style that each sentence has. */
export type Classifier = (sentences: string[][]) => Promise<number[]>;

/** The words seen twice or more, commonest first, and how many others there were. */
export function commonWords(sentences: Iterable<string[]>, most: number): { words: string[]; leftOut: number } {
  const counts = new Map<string, number>();
  for (const sentence of sentences) for (const word of sentence) counts.set(word, (counts.get(word) ?? 0) + 1);
  const words = [...counts]
    .filter(([, count]) => count >= 2)
    .sort((a, b) => b[1] - a[1])
    .slice(0, most)
    .map(([word]) => word);
  return { words, leftOut: counts.size - words.length };
}

export function labelled(sentences: StyledSentences, words: string[]): Labelled[] {
  const vocabulary = new Vocabulary(words);
  const mean = sentences.reduce((sum, { length }) => sum + length, 0) / sentences.length;
  return sentences.flatMap((lines, style) =>
    lines.map((line) => ({ ids: vocabulary.encode(line), style, weight: mean / lines.length })),
  );
}

export function argMax(values: Float32Array | Int32Array): number {
  return values.indexOf(Math.max(...values));
}
