// The template method (Li et al. 2018): delete a sentence's style markers, find the sentence of the target style whose
// other words are most alike, and put that sentence's markers in the gaps. It learns nothing but counts.
import { align, isWritable } from '../../runtime/src/text/align.js';
import { applyEdits, toEdits } from '../../runtime/src/text/edits.js';
import { isWord } from '../../runtime/src/text/kinds.js';
import { indexTerms, SOFT } from '../../runtime/src/text/locks.js';
import { readPieces } from '../../runtime/src/text/piece.js';
import type { Corpus } from '../data/corpus.js';
import { encodeCorpus, type Dataset } from '../data/dataset.js';
import { Ngrams } from '../statistics/ngrams.js';
import { Retriever } from './retriever.js';

const MAX_TOKENS = 60;
/** The most sentences of a style that are searched. */
const MOST_TEMPLATES = 150_000;
const LONGEST_MARKER = 4;

/** A sentence taken apart. */
interface Template {
  content: number[];
  /** `at` counts the content words before the marker. */
  markers: { at: number; words: number[] }[];
}

export interface TemplateOptions {
  /** How many times as frequent in one style as in the other a phrase must be to mark it. */
  threshold: number;
}

/** Rewrites one text. */
export type Rewrite = (text: string) => string;

/** Each gap takes one of the found markers, in order. A sentence with no gap has nowhere to put any. */
function fill({ content, markers: gaps }: Template, { markers }: Template): number[] {
  const words = [...content];
  for (let gap = gaps.length - 1; gap >= 0; gap--) words.splice(gaps[gap].at, 0, ...(markers[gap]?.words ?? []));
  return words;
}

export class TemplateMethod {
  private readonly dataset: Dataset;
  private readonly ngrams: Ngrams;
  /** By id. */
  private readonly isWord: boolean[];

  constructor(
    corpus: Corpus,
    private readonly options: TemplateOptions,
  ) {
    this.dataset = encodeCorpus(corpus, { vocabulary: Infinity, minCount: 1, maxTokens: MAX_TOKENS, targets: [] });
    this.ngrams = new Ngrams(this.dataset.sentences);
    const { vocabulary } = this.dataset;
    this.isWord = Array.from({ length: vocabulary.size }, (_, id) => {
      const word = vocabulary.word(id);
      return word !== undefined && isWord(word) && isWritable(word);
    });
  }

  /** Styles are indexes into the corpus's. Names, numbers and spacing are kept as a model keeps them. */
  direction(from: number, to: number): Rewrite {
    const { sentences, vocabulary } = this.dataset;
    const templates = Array.from(sentences[to].spread(MOST_TEMPLATES), (tokens) => this.split(tokens, to, from)).filter(
      ({ markers }) => markers.length > 0,
    );
    const retriever = new Retriever(
      templates.map(({ content }) => content),
      vocabulary.size,
    );
    const terms = indexTerms([]);

    return (text) => {
      const edits = readPieces(text, vocabulary, MAX_TOKENS, terms).flatMap((piece) => {
        const source = this.split(piece.ids, from, to);
        if (source.markers.length === 0) return [];
        const found = templates[retriever.nearest(source.content)];
        const tokens = found ? fill(source, found) : source.content;
        const words = align(piece, { tokens, score: 0 }, vocabulary, SOFT);
        return words.length > 0 ? toEdits(piece, words) : [];
      });
      return applyEdits(text, edits);
    };
  }

  /** Takes out the phrases that mark `style` against `other`. Short ones go first, so that a marker takes no content with it. */
  private split(tokens: ArrayLike<number>, style: number, other: number): Template {
    const marked = new Array<boolean>(tokens.length).fill(false);
    for (let length = 1; length <= LONGEST_MARKER; length++) {
      for (let from = 0, free = 0; from < tokens.length; from++) {
        free = marked[from] ? 0 : free + 1;
        if (free < length) continue;
        const rate = (of: number): number => this.ngrams.rate(of, tokens, from - length + 1, from + 1);
        if (rate(style) < this.options.threshold * rate(other)) continue;
        marked.fill(true, from - length + 1, from + 1);
        free = 0;
      }
    }
    const template: Template = { content: [], markers: [] };
    // Punctuation and numbers may help a phrase to mark a style, but they stay where they are.
    const taken = marked.map((isMarked, at) => isMarked && this.isWord[tokens[at]]);
    taken.forEach((isTaken, at) => {
      if (!isTaken) template.content.push(tokens[at]);
      else if (taken[at - 1]) template.markers.at(-1)!.words.push(tokens[at]);
      else template.markers.push({ at: template.content.length, words: [tokens[at]] });
    });
    return template;
  }
}
