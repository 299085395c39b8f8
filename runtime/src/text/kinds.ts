import { UNSPACED } from './tokenizer.js';
import { NUMBER } from './vocabulary.js';

// What kind of thing a token is, from its normalised text.

const WORD = /[\p{L}\p{N}]/u;
const CLITIC = /^(?:n't|'(?:s|m|d|t|re|ve|ll))$/;
const TERMINAL = /^[.!?。！？؟।]$/;
const LITERAL = /^\p{N}|^[@<].|^#\p{L}|.@|:\/\/|[\p{L}\p{N}]\.\p{L}{2}/u;
const EMOJI = /[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]/u;
const UNSPACED_TEXT = new RegExp(`[${UNSPACED}\\u3000-\\u303f\\uff00-\\uffef]`, 'u');

export const isWord = (text: string): boolean => WORD.test(text);
export const isClitic = (text: string): boolean => CLITIC.test(text);
export const isTerminal = (text: string): boolean => TERMINAL.test(text);
export const isEmoji = (text: string): boolean => EMOJI.test(text);
export const isUnspaced = (text: string): boolean => UNSPACED_TEXT.test(text);

/** A number, link, address, handle or tag: a fact that a rewrite may neither lose nor make up. */
export const isLiteral = (text: string): boolean => text === NUMBER || LITERAL.test(text);

/** A mark that comes in pairs, so that losing or adding one would unbalance the text. */
export const isPaired = (text: string): boolean => text.length === 1 && '"()[]{}'.includes(text);

// These two read the user's own spelling.
export const isCapitalised = (spelling: string): boolean => /^[\p{Lu}\p{Lt}]/u.test(spelling);
export const isShouted = (spelling: string): boolean => /\p{Lu}.*\p{Lu}/u.test(spelling) && !/\p{Ll}/u.test(spelling);

export const wordSet = (list: string): ReadonlySet<string> => new Set(list.split(' '));
