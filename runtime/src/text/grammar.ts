import type { Word } from './align.js';
import { isClitic, isTerminal, isWord, wordSet } from './kinds.js';
import { FREE } from './locks.js';
import type { Piece } from './piece.js';
import { AUXILIARIES } from './tokenizer.js';

/** The halves of contractions that are no words alone. */
const WHOLE = new Map(Object.entries({ wo: 'will', ca: 'can', sha: 'shall', ai: 'is' }));
const HALF = new Map(Object.entries({ will: 'wo', can: 'ca' }));
const SPELLED_OUT = new Map(
  Object.entries({ "n't": 'not', "'s": 'is', "'m": 'am', "'re": 'are', "'ve": 'have', "'ll": 'will', "'d": 'would' }),
);
const PRONOUNS = wordSet('i you he she it we they that there here who what where how');
const MODALS = wordSet('wo ca will would can could should');
const NEGATIONS = wordSet("n't not never");
const PLURALS = wordSet('you we they');

function takesAn(word: string): boolean {
  if (/^(?:hour|honest|hono|heir|un(?:in|im|id)|[aefhilmnorsx](?:$|[-+.]))/.test(word)) return true;
  return /^[aeiouàáâéèêíóô]/.test(word) && !/^(?:eu|ewe|on(?:e$|e-|ce)|uni|unan|u[bkrst][aeiour]|u$|u[-.])/.test(word);
}

/** Whether the clitic can lean on this word, given the word that it leant on in the source. */
function canLean(clitic: string, host: string | undefined, former: string | undefined): boolean {
  if (host === undefined || !isWord(host) || (isClitic(host) && clitic !== "'ve")) return false;
  if (clitic === "n't") return AUXILIARIES.has(host);
  if (clitic === "'m") return host === 'i';
  // After a pronoun, "'s" is a verb. After anything else it may be a possessive, which has no long form.
  if (clitic === "'s") return PRONOUNS.has(host) || former === undefined || !PRONOUNS.has(former);
  return PRONOUNS.has(host) || (clitic === "'ve" && /ould$/.test(host));
}

/** Puts back a modal that went with its negation and left the verb bare: "I won't be" must not become "I surely be". */
function restoreModals({ tokens }: Piece, words: Word[]): void {
  for (let at = words.length - 1; at >= 0; at--) {
    const modal = words[at].origin - 2;
    if (modal < 0 || !MODALS.has(tokens[modal].text) || !NEGATIONS.has(tokens[modal + 1].text)) continue;
    const place = words[at - 1]?.origin === -1 && /ly$|^always$/.test(words[at - 1].text) ? at - 1 : at;
    const follows = place === 0 ? modal === 0 : modal > 0 && words[place - 1].origin === modal - 1;
    if (follows && isWord(words[at].text)) words.splice(place, 0, { text: tokens[modal].text, origin: modal });
  }
}

/** Mends what an edit breaks beside itself: stray commas and slashes, lost modals, halves of contractions, and "a" or "an". */
export function mend(piece: Piece, aligned: readonly Word[], english: boolean): Word[] {
  const { tokens, verbatim } = piece;
  const words = aligned.slice();
  if (english) restoreModals(piece, words);
  /** Whether the seam before the word `at` is new. The source's own seams are never touched. */
  const isNew = (at: number): boolean => {
    const before = at === 0 ? -1 : words[at - 1].origin;
    const after = at === words.length ? tokens.length : words[at].origin;
    return (at > 0 && before < 0) || after !== before + 1;
  };
  const isFixed = (at: number): boolean => words[at].origin >= 0 && verbatim[words[at].origin] !== FREE;
  const change = (at: number, text: string): void => {
    if (words[at].text !== text && !isFixed(at)) words[at] = { text, origin: -1 };
  };

  for (let at = words.length - 1; at >= 0; at--) {
    const { text, origin } = words[at];
    const next = words[at + 1]?.text ?? '';
    const comma = text === ',' && ((at === 0 && isNew(0)) || ((next === ',' || isTerminal(next)) && isNew(at + 1)));
    const slash = text === '/' && origin >= 0 && isNew(at + 1) && words[at + 1]?.origin !== -1;
    if ((comma || slash) && !isFixed(at)) words.splice(at, 1);
  }
  // Without its full stop, a sentence would run into the next.
  const last = tokens.length - 1;
  if (isTerminal(tokens[last].text) && words.length > 0 && isWord(words[words.length - 1].text)) {
    if (!words.some(({ origin }) => origin === last)) words.push({ text: tokens[last].text, origin: last });
  }

  for (let at = 0; at < words.length; at++) {
    const { text, origin } = words[at];
    const before = words[at - 1]?.text;
    const after = words[at + 1]?.text;
    if (SPELLED_OUT.has(text) && isNew(at) && !canLean(text, before, tokens[origin - 1]?.text)) {
      if (text === "n't" && HALF.has(before) && !isFixed(at - 1)) change(at - 1, HALF.get(before)!);
      else change(at, SPELLED_OUT.get(text)!);
    } else if (WHOLE.has(text) && after !== "n't" && (origin < 0 ? english : tokens[origin + 1]?.text === "n't")) {
      const be = before === 'i' ? 'am' : PLURALS.has(before) ? 'are' : 'is';
      change(at, text === 'ai' ? be : WHOLE.get(text)!);
    }
  }
  for (let at = 0; english && at < words.length - 1; at++) {
    if ((words[at].text !== 'a' && words[at].text !== 'an') || !isNew(at + 1)) continue;
    const next = words[at + 1].text;
    if (/^\p{L}/u.test(next)) change(at, takesAn(next) ? 'an' : 'a');
  }
  return words;
}
