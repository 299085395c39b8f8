import { isClitic, isUnspaced } from './kinds.js';
import type { Document } from './piece.js';

/** How a text is typed, so that new words can be typed alike. */
export interface Habits {
  /** "good ." for "good." */
  spacedPunctuation: boolean;
  /** "do n't" or "it 's" for "don't" and "it's". */
  spacedClitics: boolean;
  /** "don 't" for "do n't". */
  spacedT: boolean;
  /** Chinese or Japanese with spaces between its words. */
  spacedScript: boolean;
  capitalI: boolean;
  apostrophe: string;
}

const known = new WeakMap<Document, Habits>();

/** Each habit is put to the vote of the places that show it. */
export function habitsOf(document: Document): Habits {
  let habits = known.get(document);
  if (habits) return habits;
  const { text, tokens } = document;
  let [punctuation, clitics, t, script, capitalI] = [0, 0, 0, 0, 0];
  tokens.forEach(({ text: word, start, end }, at) => {
    if (word === 'i') capitalI += text[start] === 'I' ? 1 : -1;
    if (at === 0) return;
    const spaced = tokens[at - 1].end < start ? 1 : -1;
    if (word.length === 1 && '.,!?'.includes(word)) punctuation += spaced;
    else if (word === "n't" && end - start > 3) [t, clitics] = [t + 1, clitics + 1];
    else if (isClitic(word)) clitics += spaced;
    else if (isUnspaced(word) && isUnspaced(tokens[at - 1].text)) script += spaced;
  });
  habits = {
    spacedPunctuation: punctuation > 0,
    spacedClitics: (clitics || punctuation) > 0,
    spacedT: t > 0,
    spacedScript: script > 0,
    capitalI: capitalI === 0 ? /\p{Lu}/u.test(text) : capitalI > 0,
    apostrophe: text.includes('’') ? '’' : "'",
  };
  known.set(document, habits);
  return habits;
}
