// The span warm-up: it disguises a real sentence as one of another style, for the model to turn back.
import type { Fluency } from '../../runtime/src/decode/fluency.js';
import { END, PAD } from '../../runtime/src/text/vocabulary.js';
import type { Dataset } from '../data/dataset.js';
import type { Random } from '../random.js';
import { Counterparts } from '../statistics/counterparts.js';
import type { Lexicon } from '../statistics/lexicon.js';
import type { Ngrams } from '../statistics/ngrams.js';
import { SpanTable, type Sighting, type Span } from './span-table.js';

const LONGEST_SPAN = 4;
const SENTENCES_READ = 200_000;
/** A phrase of unmarked words marks a style at these frequency ratios. */
const PHRASE_RATIO = { plain: 8, withNoun: 24 };
/** The chances that a span takes in the word before or after it, that one is left as it is, and that one is added. */
const [WIDEN, LEAVE, ADD] = [0.12, 0.05, 0.1];

/** How much likeness counts, in nats: among a word's counterparts, and for them against spans that merely fit the place. */
const LIKENESS = { among: 10, against: 6 };

interface Choice {
  from: number;
  to: number;
  words: Span;
  score: number;
}

function sample<T extends { score: number }>(choices: T[], random: Random): T | undefined {
  const noisy = choices.map(({ score }) => score - Math.log(-Math.log(random.next())));
  return choices[noisy.indexOf(Math.max(...noisy))];
}

export class Spans {
  private readonly styles: number[];
  private readonly tables: SpanTable[];
  private readonly counterparts: Counterparts;

  constructor(
    dataset: Dataset,
    private readonly lexicon: Lexicon,
    private readonly ngrams: Ngrams,
    private readonly fluency: Fluency,
    random: Random,
  ) {
    this.counterparts = new Counterparts(dataset, lexicon);
    this.styles = [...dataset.sentences.keys()];
    this.tables = dataset.sentences.map(
      (sentences, style) =>
        new SpanTable(this.sightings(sentences.spread(SENTENCES_READ / this.styles.length), style, random)),
    );
  }

  private *sightings(sentences: Iterable<Int32Array>, style: number, random: Random): Generator<Sighting> {
    for (const tokens of sentences) {
      for (const [from, to] of this.mark(tokens, style, random)) {
        if (to - from > LONGEST_SPAN) continue;
        yield { left: tokens[from - 1] ?? PAD, right: tokens[to] ?? END, words: tokens.subarray(from, to) };
      }
    }
  }

  /** The stretches that carry the sentence's style. Weak markers are taken by chance, so two calls may differ. */
  mark(tokens: ArrayLike<number>, style: number, random: Random): [number, number][] {
    const { lexicon } = this;
    const marked = Array.from(tokens, (token) => random.chance(lexicon.marks(style, token)));
    const kinds = Array.from(tokens, (token) => lexicon.kinds[token]);
    const isWord = (at: number): boolean =>
      at >= 0 && at < tokens.length && kinds[at] !== 'symbol' && kinds[at] !== 'name';

    for (const length of [2, 3]) {
      for (let from = 0, free = 0; from < tokens.length; from++) {
        free = isWord(from) && !marked[from] && lexicon.belongs(style, tokens[from]) < 0.5 ? free + 1 : 0;
        if (free < length) continue;
        const [first, end] = [from - length + 1, from + 1];
        const ratio = kinds.slice(first, end).includes('noun') ? PHRASE_RATIO.withNoun : PHRASE_RATIO.plain;
        const here = this.ngrams.rate(style, tokens, first, end);
        if (
          this.styles.some((other) => other !== style && here < ratio * this.ngrams.rate(other, tokens, first, end))
        ) {
          continue;
        }
        marked.fill(true, first, end);
        free = 0;
      }
    }

    // A bystander next to a marker is mostly part of its phrase, like the "did" of "did n't".
    const joins = (at: number): boolean =>
      isWord(at) && kinds[at] !== 'noun' && random.chance(Math.max(WIDEN, 0.7 * lexicon.belongs(style, tokens[at])));
    const widened = marked.map((isMarked, at) => isMarked || ((marked[at - 1] || marked[at + 1]) && joins(at)));
    const spans: [number, number][] = [];
    widened.forEach((isMarked, at) => {
      if (isMarked && widened[at - 1]) spans[spans.length - 1][1]++;
      else if (isMarked) spans.push([at, at + 1]);
    });
    return spans;
  }

  /** Whether a word of the sentence surely marks its style. */
  isMarked(tokens: readonly number[], style: number): boolean {
    return tokens.some((token) => this.lexicon.marks(style, token) > 0.7);
  }

  /** `tokens`, which has the style `style`, with its marked spans replaced by spans of the style `disguise`. */
  disguise(tokens: readonly number[], style: number, disguise: number, random: Random): number[] {
    let result = [...tokens];
    let changed = false;
    const apply = (choice?: Choice): void => {
      if (!choice || choice.to - choice.from - choice.words.length === result.length) return;
      result = result.toSpliced(choice.from, choice.to - choice.from, ...choice.words);
      changed = true;
    };

    const table = this.tables[disguise];
    for (const [from, to] of this.mark(tokens, style, random)) {
      if (random.chance(LEAVE)) continue;
      const shift = result.length - tokens.length;
      const [left, right] = [result[from + shift - 1] ?? PAD, tokens[to] ?? END];
      const offers = [
        table.draw(left, right, 4, random),
        table.draw(left, -1, 1, random),
        table.draw(-1, right, 1, random),
      ];
      // A span may also go before the marker and overturn it, as a negation does.
      const marker = tokens.slice(from, to);
      offers.push(table.draw(left, tokens[from], 1, random).map((words) => [...words, ...marker]));
      const choices = [[], ...offers.flat()].map((words) =>
        this.fit(result, from + shift, to + shift, words, disguise),
      );
      for (let draw = 0; draw < 3; draw++) {
        const { words, likeness } = this.mirror(marker, style, disguise, random);
        if (likeness === 0) break;
        const choice = this.fit(result, from + shift, to + shift, words, disguise);
        choices.push({ ...choice, score: choice.score + LIKENESS.against * likeness });
      }
      apply(sample(choices, random));
    }
    if (!changed || random.chance(ADD)) apply(this.addition(result, disguise, !changed, random));
    return result;
  }

  /** The span with a counterpart for each of its markers, and their mean likeness. */
  private mirror(span: Span, style: number, disguise: number, random: Random): { words: Span; likeness: number } {
    const found: number[] = [];
    const words = span.map((word) => {
      if (this.lexicon.marks(style, word) === 0) return word;
      const offers = this.counterparts.of(word, style, disguise).map((counterpart) => ({
        ...counterpart,
        score: LIKENESS.among * counterpart.likeness + 0.5 * this.lexicon.logRate(disguise, counterpart.word),
      }));
      const chosen = sample(offers, random);
      found.push(chosen?.likeness ?? 0);
      return chosen?.word ?? word;
    });
    return { words, likeness: found.reduce((sum, likeness) => sum + likeness, 0) / (found.length || 1) };
  }

  /** A span put between two words, or in place of a plain one: one style often marks what the other leaves unmarked. */
  private addition(tokens: number[], style: number, needed: boolean, random: Random): Choice | undefined {
    const table = this.tables[style];
    const choices: Choice[] = needed ? [] : [{ from: 0, to: 0, words: [], score: 0 }];
    for (let from = 0; from < tokens.length; from++) {
      const kind = this.lexicon.kinds[tokens[from]];
      for (const to of kind === 'other' || kind === 'adjective' ? [from, from + 1] : [from]) {
        const [left, right] = [tokens[from - 1] ?? PAD, tokens[to] ?? END];
        const exact = table.draw(left, right, 1, random);
        const offers = exact.length > 0 || to > from || !needed ? exact : table.draw(left, -1, 1, random);
        for (const words of offers) {
          const choice = this.fit(tokens, from, to, words, style);
          choices.push({
            ...choice,
            score: choice.score - this.fit(tokens, from, to, tokens.slice(from, to), style).score,
          });
        }
      }
    }
    return sample(choices, random);
  }

  /** How well `words` would read in place of `tokens[from..to)`. Spans are drawn by frequency, so that is discounted. */
  private fit(tokens: readonly number[], from: number, to: number, words: Span, style: number): Choice {
    const changed = tokens.toSpliced(from, to - from, ...words);
    // Fewer words are likelier, but a disguise that keeps the sentence's shape is the better lesson.
    let score = -0.7 * Math.max(0, to - from - words.length);
    for (let at = from; at <= Math.min(changed.length, from + words.length + 1); at++) {
      score += this.fluency.logProbability(style, changed, at);
    }
    for (const word of words) score -= 0.55 * this.lexicon.logRate(style, word) + 2 * this.lexicon.content(style, word);
    return { from, to, words, score };
  }
}
