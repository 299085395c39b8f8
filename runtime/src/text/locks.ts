import {
  isCapitalised,
  isClitic,
  isEmoji,
  isLiteral,
  isPaired,
  isShouted,
  isUnspaced,
  isWord,
  wordSet,
} from './kinds.js';
import { type Token, words } from './tokenizer.js';
import { UNKNOWN } from './vocabulary.js';

// How firmly a token is held in place.
export const FREE = 0;
/** Held, unless the style cannot change without it: a rare word may be the very insult. */
export const SOFT = 1;
export const HARD = 2;
/** Held, and no word may come between it and the token before. */
export const JOINED = 3;

const VERBATIM = new RegExp(
  [
    /\$?\{\{?[\w. ]{1,40}\}\}?|(?<!\w)%[sd]\b/, // Template placeholders.
    /(?<![`\w])`[^`\n]{1,80}`(?![`\w])|<code>[^<\n]{1,200}<\/code>/,
    /&#?\w{2,8};|<\/?[\w-]{1,32}(?: [\w:-]{1,32}="[^"<\n]{0,512}"){0,16} ?\/?>/, // Entities and tags that are left.
    /\w{1,32}:\/\/\S{0,2048}[\w/]/, // Links of any scheme.
    /(?<![^\s(])(?:~|\.{1,2}|[A-Z]:)?(?:[\\/][\w.-]{0,63}\w){1,16}/, // Paths.
    /(?<![\w/-])(?:[\w-]{1,64}[/.]){0,16}[\w-]{1,64}\.(?:csv|docx?|gif|html|jpe?g|js|json|md|pdf|png|py|ts|txt|xlsx?|ya?ml|zip)\b/,
    /(?<!\S)(?:[:;=]['-]?[()/|DPp]|<3)(?![^\s.,!?])/, // Emoticons.
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const LATIN_WORD = /^\p{sc=Latin}[\p{sc=Latin}\p{M}\p{N}'*+/-]*$/u;
const BEFORE_NAME = wordSet('at in to for from with by of on near named called and or thanks');

/** The terms of the `keep` option, ready to be looked for. */
export interface Terms {
  /** Each term's tokens, under its first. */
  readonly phrases: ReadonlyMap<string, readonly string[][]>;
  /** Terms in unspaced scripts are found by their letters, since a sentence may cut them otherwise. */
  readonly unspaced: readonly string[];
}

export function indexTerms(terms: readonly string[]): Terms {
  const phrases = new Map<string, string[][]>();
  for (const phrase of terms.map(words)) {
    if (phrase.length > 0) phrases.set(phrase[0], [...(phrases.get(phrase[0]) ?? []), phrase]);
  }
  return { phrases, unspaced: terms.filter(isUnspaced) };
}

/** Locks for the tokens that must come back exactly as they were typed. */
export function lockVerbatim(text: string, tokens: readonly Token[], terms: Terms): number[] {
  const locks = new Array<number>(tokens.length).fill(FREE);
  const hold = (at: number, first: boolean): void => void (locks[at] = Math.max(locks[at], first ? HARD : JOINED));
  const ranges: [number, number][] = [];
  if (/[{%`/\\<:;=]|\.\w/.test(text)) {
    for (const { 0: found, index } of text.matchAll(VERBATIM)) ranges.push([index, index + found.length]);
  }
  for (const term of terms.unspaced) {
    for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + 1)) ranges.push([at, at + term.length]);
  }
  let first = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    while (first < tokens.length && tokens[first].end <= start) first++;
    for (let at = first; at < tokens.length && tokens[at].start < end; at++) hold(at, at === first);
  }
  if (terms.phrases.size === 0) return locks;
  tokens.forEach(({ text: word }, at) => {
    for (const phrase of terms.phrases.get(word) ?? []) {
      if (phrase.every((part, k) => tokens[at + k]?.text === part)) phrase.forEach((_, k) => hold(at + k, k === 0));
    }
    const parts = word.split('-');
    if (parts.some((part) => terms.phrases.get(part)?.some((phrase) => phrase.length === 1))) hold(at, true);
  });
  return locks;
}

/** Whether Nearly Every Word Has A Capital, so that capitals say nothing about names. */
export function isTitleCase(spellings: readonly string[]): boolean {
  let capitals = 0;
  let small = 0;
  for (const spelling of spellings) {
    if (isCapitalised(spelling)) capitals++;
    else if (/^\p{Ll}/u.test(spelling) && !isClitic(spelling)) small += spelling.length > 3 ? 10 : 1;
  }
  return capitals >= 3 && capitals > 3 * small;
}

/** Adds to `verbatim` the locks of one sentence's names, numbers, links, emoji and unknown words. */
export function lockSentence(
  tokens: readonly Token[],
  spellings: readonly string[],
  ids: readonly number[],
  verbatim: readonly number[],
  opens: boolean,
): number[] {
  const title = isTitleCase(spellings);
  let initial = opens;
  const names = tokens.map(({ text }, at) => {
    const spelling = spellings[at];
    const capital = spelling !== text && /\p{Lu}/u.test(spelling) && !isShouted(spelling) && text !== 'i';
    const name = capital && (ids[at] === UNKNOWN || !(initial || title || text === 'a'));
    if (isWord(text)) initial = false;
    else if (text === ':' || (text === '"' && tokens[at].end === tokens[at + 1]?.start)) initial = true;
    return name && !isClitic(text);
  });

  const locks = tokens.map(({ text }, at): number => {
    if (isLiteral(text) || isPaired(text) || isEmoji(text)) return HARD;
    if (names[at - 1] && (names[at] || text === "'s")) return JOINED;
    if (names[at]) {
      // "The food was Awful": a known word with a stray capital may be the style itself.
      const before = tokens[at - 1]?.text;
      const alone = !names[at + 1] && tokens[at + 1]?.text !== "'s" && before !== '.' && !BEFORE_NAME.has(before);
      return ids[at] !== UNKNOWN && alone ? SOFT : HARD;
    }
    // "Good Earth Cafe": the sentence's own capital may hide a name's first word.
    const longName = names[at + 1] && (names[at + 2] || tokens[at + 2]?.text === "'s");
    if (at === 0 && longName && isCapitalised(spellings[0])) return SOFT;
    if (ids[at] !== UNKNOWN || isClitic(text)) return FREE;
    return LATIN_WORD.test(text) ? SOFT : HARD;
  });

  for (let at = 1; at < tokens.length; at++) {
    const [before, after] = [tokens[at - 1].text, tokens[at].text];
    const touching = tokens[at - 1].end === tokens[at].start;
    const signed = locks[at] >= HARD && (/^\p{Sc}$/u.test(before) || (touching && /^[#+.~-]$/.test(before)));
    const unit = locks[at - 1] >= HARD && (after === '%' || (touching && /^[+°\p{Sc}]$/u.test(after)));
    if ((signed && isLiteral(after)) || (unit && isLiteral(before))) {
      locks[at - 1] = Math.max(locks[at - 1], HARD);
      locks[at] = JOINED;
    }
  }
  return locks.map((lock, at) => Math.max(lock, verbatim[at]));
}
