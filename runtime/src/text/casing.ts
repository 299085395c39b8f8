import type { Word } from './align.js';
import type { Habits } from './habits.js';
import { isCapitalised, isClitic, isLiteral, isShouted, isWord } from './kinds.js';
import { FREE, HARD, isTitleCase } from './locks.js';
import type { Piece } from './piece.js';

/** Vocabularies list common words first. Past this id, a capital at a sentence's start may be a name's. */
const COMMON = 600;

const capitalise = (text: string): string => text.replace(/\p{L}/u, (letter) => letter.toUpperCase());

/** Spells each word of a rewrite. A new word takes the case of its place, and the sentence keeps its capital. */
export function spell(piece: Piece, words: readonly Word[], habits: Habits): string[] {
  const { tokens, spellings, locks, ids, verbatim } = piece;
  const isOrdinary = (at: number): boolean => isWord(tokens[at].text) && !isLiteral(tokens[at].text);
  const ordinary = spellings.filter((_, at) => isOrdinary(at));
  const shouted = isShouted(ordinary.join(''));
  const title = isTitleCase(spellings);
  const sourceFirst = tokens.findIndex(({ text }) => isWord(text));
  const first = words.findIndex(({ text }) => isWord(text));
  const opensWithCapital = /^\p{L}/u.test(spellings[sourceFirst])
    ? isCapitalised(spellings[sourceFirst])
    : piece.opens && habits.capitalI;

  let from = 0;
  return words.map(({ text, origin }, at) => {
    if (origin >= 0) {
      from = origin + 1;
      const spelling = spellings[origin];
      if (verbatim[origin] !== FREE || (at === first) === (origin === sourceFirst)) return spelling;
      if (at === first) return opensWithCapital && locks[origin] < HARD ? capitalise(spelling) : spelling;
      const common = locks[origin] === FREE && ids[origin] < COMMON && text !== 'i';
      return common && !title && !shouted && !isShouted(spelling) ? spelling.toLowerCase() : spelling;
    }
    const to = words.find((word, later) => later > at && word.origin >= 0)?.origin ?? tokens.length;
    const replaced = spellings.slice(from, to).filter((_, k) => isOrdinary(from + k));
    const spelling = text.replaceAll("'", habits.apostrophe);
    if (shouted || (replaced.length > 0 && replaced.every(isShouted))) return spelling.toUpperCase();
    if (isClitic(text)) return from > 0 && isShouted(spellings[from - 1]) ? spelling.toUpperCase() : spelling;
    const inherits = from > sourceFirst && replaced.length > 0 && replaced.every((old) => /^\p{Lu}\p{Ll}/u.test(old));
    const capital = at === first ? opensWithCapital : title || inherits;
    return capital || (text === 'i' && habits.capitalI) ? capitalise(spelling) : spelling;
  });
}
