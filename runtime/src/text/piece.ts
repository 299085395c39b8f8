import { isWord } from './kinds.js';
import { lockSentence, lockVerbatim, type Terms } from './locks.js';
import { splitSentences } from './sentences.js';
import { type Token, tokenize } from './tokenizer.js';
import { NUMBER, UNKNOWN, type Vocabulary } from './vocabulary.js';

/** A text with its tokens. */
export interface Document {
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
}

/** The pieces of a text that hold a word the model knows. It has nothing to say about the others. */
export function readPieces(text: string, vocabulary: Vocabulary, limit: number, terms: Terms): Piece[] {
  const document = { text, tokens: tokenize(text) };
  const held = lockVerbatim(text, document.tokens, terms);
  const pieces: Piece[] = [];
  for (const { from, to, opens } of splitSentences(text, document.tokens, limit)) {
    const tokens = document.tokens.slice(from, to);
    const ids = tokens.map((token) => vocabulary.id(token.text));
    if (!tokens.some((token, at) => ids[at] !== UNKNOWN && token.text !== NUMBER && isWord(token.text))) continue;
    const spellings = tokens.map(({ start, end }) => text.slice(start, end));
    const verbatim = held.slice(from, to);
    const locks = lockSentence(tokens, spellings, ids, verbatim, opens);
    pieces.push({ document, tokens, spellings, ids, locks, verbatim });
  }
  return pieces;
}
