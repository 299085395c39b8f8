import { tokenize, words } from '../../runtime/src/text/tokenizer.js';
import { NUMBER } from '../../runtime/src/text/vocabulary.js';

/** The ways to cut text for BLEU, each with the words that a report uses for it. All of them ignore case. */
export const TOKENISATIONS = {
  spaces: 'tokenised text split at white space, as multi-bleu.perl -lc does',
  tst: "all text cut by tst's tokenizer, in lower case",
  words: "all text cut by tst's tokenizer, with case and punctuation ignored",
} as const;

export type Tokenisation = keyof typeof TOKENISATIONS;

const PUNCTUATION = /^[\p{P}`]+$/u;

/** Punctuation or a clitic that is attached to a word, the non-Treebank "don 't", or a script that has no spaces. */
const UNTOKENISED =
  /[\p{L}\p{N}][.,!?;:)"”](?:\s|$)|\p{L}(?:n't|'(?:s|m|d|re|ve|ll))\b|n ' ?t\b|’|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{8}/iu;

/** Tokenised corpora hold a few abbreviations ("dr.") and slips, which published scores count as they stand. */
const STRAY_SHARE = 0.05;

export function isTokenised(lines: string[]): boolean {
  return lines.filter((line) => UNTOKENISED.test(line)).length <= STRAY_SHARE * lines.length;
}

export function bleuTokens(text: string, tokenisation: Tokenisation): string[] {
  if (tokenisation === 'spaces') return text.toLowerCase().match(/[^ \t-\r]+/g) ?? [];
  // A model sees one token for all numbers, but a rewrite that changes a number has changed the text.
  const tokens = tokenize(text).map((token) =>
    token.text === NUMBER ? text.slice(token.start, token.end).toLowerCase() : token.text,
  );
  return tokenisation === 'words' ? withoutPunctuation(tokens) : tokens;
}

export function withoutPunctuation(tokens: string[]): string[] {
  return tokens.filter((token) => !PUNCTUATION.test(token));
}

/** What a classifier sees. Case, spacing and punctuation often tell only how each side of a corpus was collected. */
export function bareWords(text: string): string[] {
  return withoutPunctuation(words(text));
}
