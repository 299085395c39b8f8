import type { Hypothesis } from '../decode/types.js';
import { isLiteral, isPaired } from './kinds.js';
import { FREE, JOINED } from './locks.js';
import type { Piece } from './piece.js';
import type { Vocabulary } from './vocabulary.js';

/** One token of a rewrite. */
export interface Word {
  /** Normalised, like a token's. */
  text: string;
  /** The source token that it is, or -1 for a new word. */
  origin: number;
}

/** Whether a model may put this word where the source did not have it. */
export function isWritable(word: string): boolean {
  return !isLiteral(word) && !isPaired(word) && !/\p{N}|_num_|<unk>/u.test(word);
}

type Match = readonly [source: number, output: number];

/** The heaviest common subsequence of two ranges. Held tokens weigh more, so they anchor it. */
function commonSubsequence(piece: Piece, output: readonly number[], from: Match, to: Match): Match[] {
  const rows = to[0] - from[0];
  const columns = to[1] - from[1];
  if (rows <= 0 || columns <= 0) return [];
  const gain = (i: number, j: number): number =>
    piece.ids[from[0] + i] !== output[from[1] + j] ? 0 : piece.locks[from[0] + i] === FREE ? 2 : 3;
  const width = columns + 1;
  const best = new Int32Array((rows + 1) * width);
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      const at = i * width + j;
      best[at] = Math.max(best[at + width + 1] + gain(i, j), best[at + width], best[at + 1]);
    }
  }
  const matches: Match[] = [];
  for (let i = 0, j = 0; i < rows && j < columns;) {
    const at = i * width + j;
    if (gain(i, j) > 0 && best[at] === best[at + width + 1] + gain(i, j)) matches.push([from[0] + i++, from[1] + j++]);
    else if (best[at] === best[at + width]) i++;
    else j++;
  }
  return matches;
}

/** The output tokens that are source tokens, closed by the pair of both lengths. */
function match(piece: Piece, { tokens, origins }: Hypothesis): Match[] {
  const matches: Match[] = [];
  let from: Match = [0, 0];
  const reach = (to: Match): void => {
    matches.push(...commonSubsequence(piece, tokens, from, to), to);
    from = [to[0] + 1, to[1] + 1];
  };
  origins?.forEach((origin, at) => {
    if (origin >= from[0] && piece.ids[origin] === tokens[at]) reach([origin, at]);
  });
  reach([piece.ids.length, tokens.length]);
  return matches;
}

/**
 * The words that stand for the source tokens `from` to `to`, which the model replaced by `written`. A held token is
 * put back, in place of the word that the model chose for it. So is a token for which it chose no writable word.
 */
function replace(piece: Piece, from: number, to: number, written: (string | undefined)[], held: number): Word[] {
  const result: Word[] = [];
  const write = (texts: (string | undefined)[]): void => {
    for (const text of texts) if (text !== undefined) result.push({ text, origin: -1 });
  };
  let surplus = written.length - (to - from);
  const oneEach = surplus >= 0;
  const firstFree = piece.locks.findIndex((lock, at) => at >= from && at < to && lock < held);
  for (let at = from; at < to; at++) {
    if (surplus > 0 && (firstFree < 0 || at === firstFree)) {
      write(written.splice(0, surplus));
      surplus = 0;
    }
    const locked = piece.locks[at] >= held;
    const text = oneEach || !locked ? written.shift() : undefined;
    if (locked || (oneEach && text === undefined)) result.push({ text: piece.tokens[at].text, origin: at });
    else write([text]);
  }
  if (from === to) write(written);
  return result;
}

/** A hypothesis as source tokens and new words. Every token with a lock of `held` or more is there, in order. */
export function align(piece: Piece, hypothesis: Hypothesis, vocabulary: Vocabulary, held: number): Word[] {
  const matches = match(piece, hypothesis);
  const matched = new Set(matches.map(([source]) => source));
  // A held word that the model moved goes back to its place, and must not appear twice.
  const moved = new Set(piece.ids.filter((_, at) => piece.locks[at] >= held && !matched.has(at)));
  const spell = (id: number): string | undefined => {
    const word = vocabulary.word(id);
    return word !== undefined && isWritable(word) && !moved.has(id) ? word : undefined;
  };
  const words: Word[] = [];
  let [source, output] = [0, 0];
  for (const [i, j] of matches) {
    if (i > source || j > output) {
      words.push(...replace(piece, source, i, hypothesis.tokens.slice(output, j).map(spell), held));
    }
    if (i < piece.ids.length) words.push({ text: piece.tokens[i].text, origin: i });
    [source, output] = [i + 1, j + 1];
  }
  let next = 0;
  return words.filter(({ origin }) => {
    if (origin >= 0) next = origin + 1;
    return origin >= 0 || piece.locks[next] !== JOINED;
  });
}
