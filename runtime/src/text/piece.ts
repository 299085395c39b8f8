import { isEmoji, isWord } from './kinds.js';
import { lockSentence, lockVerbatim, type Terms } from './locks.js';
import { PlainText } from './markup.js';
import { splitSentences } from './sentences.js';
import { type Token, tokenize } from './tokenizer.js';
import { NUMBER, UNKNOWN, type Vocabulary } from './vocabulary.js';

/** A text without its markup, and its tokens. */
export interface Document {
  readonly plain: PlainText;
  readonly text: string;
  readonly tokens: readonly Token[];
}

/** A sentence, or a part of a long one, as the model is given it. The arrays run in step. */
export interface Piece {
  readonly document: Document;
  readonly tokens: readonly Token[];
  /** Each token as the user typed it. */
  readonly spellings: readonly string[];
  readonly ids: number[];
  /** FREE, SOFT, HARD or JOINED. */
  readonly locks: readonly number[];
  /** Not FREE where even the case must stay. */
  readonly verbatim: readonly number[];
  /** Whether it starts a sentence. */
  readonly opens: boolean;
}

const BULLET = /^(?:[-+*#>|•◦‣·]|--)$/;

/** A word's id. One that is drawn out ("sooo goood") is read as the word that it stands for. */
function idOf(word: string, vocabulary: Vocabulary): number {
  let id = vocabulary.id(word);
  for (const repeat of ['$1$1', '$1']) if (id === UNKNOWN) id = vocabulary.id(word.replace(/(\p{L})\1{2,}/gu, repeat));
  return id;
}

/** The pieces of a text that hold a word the model knows. It has nothing to say about the others. */
export function readPieces(input: string, vocabulary: Vocabulary, limit: number, terms: Terms): Piece[] {
  const plain = new PlainText(input);
  const { text } = plain;
  const document = { plain, text, tokens: tokenize(text) };
  const held = lockVerbatim(text, document.tokens, terms);
  const pieces: Piece[] = [];
  for (const span of splitSentences(text, document.tokens, limit)) {
    // Bullets before a sentence and emoji round it are no part of it, so no word is put outside them.
    let { from, to } = span;
    const word = (at: number): string => document.tokens[at].text;
    while (from < to && (BULLET.test(word(from)) || isEmoji(word(from)))) from++;
    while (from < to && isEmoji(word(to - 1))) to--;
    const tokens = document.tokens.slice(from, to);
    const ids = tokens.map((token) => idOf(token.text, vocabulary));
    if (!tokens.some((token, at) => ids[at] !== UNKNOWN && token.text !== NUMBER && isWord(token.text))) continue;
    const spellings = tokens.map(({ start, end }) => text.slice(start, end));
    const verbatim = held.slice(from, to);
    const locks = lockSentence(tokens, spellings, ids, verbatim, span.opens);
    pieces.push({ document, tokens, spellings, ids, locks, verbatim, opens: span.opens });
  }
  return pieces;
}
