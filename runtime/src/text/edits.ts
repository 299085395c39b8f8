import type { Word } from './align.js';
import { spell } from './casing.js';
import { type Habits, habitsOf } from './habits.js';
import { isClitic, isUnspaced, isWord } from './kinds.js';
import { FREE } from './locks.js';
import type { Piece } from './piece.js';

/** Replaces `input.slice(start, end)` by `text`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Applies edits that are sorted and do not overlap. */
export function applyEdits(input: string, edits: readonly Edit[]): string {
  let output = '';
  let from = 0;
  for (const { start, end, text } of edits) {
    output += input.slice(from, start) + text;
    from = end;
  }
  return output + input.slice(from);
}

const CLOSES = /^(?:[.,!?;:%)\]}/]|\.\.\.)$/;
const OPENS = /^[([{/¿¡\p{Sc}]$/u;

/** The space between two words that were not neighbours in the source. */
function space(piece: Piece, left: Word, right: Word, habits: Habits): string {
  const { tokens, document } = piece;
  const gapBefore = (at: number): string | undefined =>
    at > 0 && at < tokens.length ? document.text.slice(tokens[at - 1].end, tokens[at].start) : undefined;
  const before = right.origin < 0 ? undefined : gapBefore(right.origin);
  const after = left.origin < 0 ? undefined : gapBefore(left.origin + 1);
  const [leftIsWord, rightIsWord] = [isWord(left.text), isWord(right.text)];

  if (isClitic(right.text)) {
    const spelledWithSpace = right.origin < 0 ? habits.spacedT : piece.spellings[right.origin].length > 3;
    if (right.text === "n't" && spelledWithSpace) return '';
    return before ?? (habits.spacedClitics ? ' ' : '');
  }
  if (before && !rightIsWord && piece.verbatim[right.origin] !== FREE) return before;
  // A mark that stays keeps the distance that it had from the word beside it.
  if (before !== undefined && !rightIsWord && leftIsWord && isWord(tokens[right.origin - 1].text)) return before;
  if (after !== undefined && !leftIsWord && rightIsWord && isWord(tokens[left.origin + 1].text)) return after;
  if (isUnspaced(left.text) && isUnspaced(right.text)) return habits.spacedScript ? ' ' : '';
  if (isUnspaced(left.text) || isUnspaced(right.text)) return before ?? after ?? (habits.spacedScript ? ' ' : '');
  if (!habits.spacedPunctuation) {
    if (CLOSES.test(right.text) || OPENS.test(left.text)) return '';
    if ((right.text === '"' && before === '') || (left.text === '"' && gapBefore(left.origin) !== '')) return '';
  }
  return [after, before].find((gap) => gap !== undefined && /\s/.test(gap)) ?? ' ';
}

/** An edit, less the white space that it would only put back. */
function narrow(input: string, start: number, end: number, text: string): Edit {
  let [from, to] = [0, text.length];
  const same = (here: number, there: number): boolean =>
    start < end && from < to && input[here] === text[there] && /\s/.test(text[there]);
  while (same(start, from)) [start, from] = [start + 1, from + 1];
  while (same(end - 1, to - 1)) [end, to] = [end - 1, to - 1];
  return { start, end, text: text.slice(from, to) };
}

/** The edits that turn a piece into a rewrite: one for each run of changed words. */
export function toEdits(piece: Piece, words: readonly Word[]): Edit[] {
  const { tokens, document } = piece;
  const habits = habitsOf(document);
  const spellings = spell(piece, words, habits);
  const edits: Edit[] = [];
  let start = tokens[0].start;
  let text = '';
  const close = (end: number): void => {
    if (document.text.slice(start, end) === text) return;
    const edit = narrow(document.text, start, end, text);
    edits.push(document.plain.restore(edit, edit.start === tokens[0].start));
  };
  words.forEach((word, at) => {
    const { origin } = word;
    if (at > 0) {
      const left = words[at - 1];
      const neighbours = left.origin >= 0 && origin === left.origin + 1;
      text += neighbours
        ? document.text.slice(tokens[left.origin].end, tokens[origin].start)
        : space(piece, left, word, habits);
    }
    if (origin >= 0 && spellings[at] === piece.spellings[origin]) {
      close(tokens[origin].start);
      [start, text] = [tokens[origin].end, ''];
    } else if (origin < 0 && word.text === "n't" && habits.spacedT) {
      text += `${spellings[at][0]} ${spellings[at].slice(1)}`;
    } else text += spellings[at];
  });
  close(tokens[tokens.length - 1].end);
  return edits;
}
