import { isCapitalised, isClitic, isTerminal, isUnspaced, isWord, wordSet } from './kinds.js';
import type { Token } from './tokenizer.js';

/** A range of tokens that the model is given at once: a sentence, or a part of a long one. */
export interface Span {
  from: number;
  to: number;
  /** Whether it starts a sentence. */
  opens: boolean;
}

const LINE_BREAK = /[\n\v\f\r\u0085\u2028\u2029]/;
const TITLES = wordSet('mr mrs ms dr prof st mt vs e.g i.e cf approx');
const ABBREVIATIONS = wordSet('etc inc ltd co corp jr sr ave blvd rd dept min mins hr hrs oz lb lbs ft');
const CONJUNCTIONS = wordSet('and but or because so although though while when which');

/** "It was cold.We left": the next sentence, with no space before it. */
const lacksSpace = (text: string, { start }: Token): boolean =>
  start > 2 && /^\p{Ll}{2}[.!?]\p{Lu}[\p{Ll} ']/u.test(text.slice(start - 3, start + 2));

function sentenceEnds(text: string, tokens: readonly Token[]): number[] {
  const ends: number[] = [];
  const touches = (at: number): boolean => tokens[at - 1].end === tokens[at].start;
  // The full stop, or the like, that the tokens since have only closed quotes and brackets after.
  let stop = -1;
  for (let at = 1; at < tokens.length; at++) {
    const previous = tokens[at - 1];
    const token = tokens[at];
    if (isTerminal(previous.text) || previous.text === '...') stop = at - 1;
    const gap = token.start - previous.end;
    if (gap > 0 && LINE_BREAK.test(text.slice(previous.end, token.start))) ends.push(at);
    else if (stop < 0) continue;
    else if (isTerminal(token.text) || /^[)\]」』）]$/.test(token.text)) continue;
    else if (/^["'*_]$/.test(token.text) && (touches(at) || at === tokens.length - 1)) continue;
    else if (gap > 0 || isUnspaced(tokens[stop].text) || lacksSpace(text, token)) {
      if (breaksAfter(text, tokens, stop, at)) ends.push(at);
    }
    stop = -1;
  }
  if (tokens.length > 0) ends.push(tokens.length);
  return ends;
}

function breaksAfter(text: string, tokens: readonly Token[], stop: number, next: number): boolean {
  const mark = tokens[stop].text;
  const following = text.slice(tokens[next].start, tokens[next].end);
  if (/^[,;:]$/.test(following)) return false;
  if (mark === '...') return isCapitalised(following);
  // "Really?" he said.
  if (next > stop + 1 && /^\p{Ll}/u.test(following)) return false;
  if (mark !== '.' || stop === 0) return true;
  const { text: word, start } = tokens[stop - 1];
  if (TITLES.has(word)) return false;
  if (word.length === 1 && word !== 'i' && isCapitalised(text[start])) return false;
  return ABBREVIATIONS.has(word) || /^\p{L}(?:\.\p{L})+$/u.test(word) ? isCapitalised(following) : true;
}

/** How good a place it is to cut a long sentence, just before the token `at`. */
function seam(tokens: readonly Token[], at: number): number {
  const before = tokens[at - 1];
  const { text, start } = tokens[at];
  if (isClitic(text) || !isWord(text) || (before.end === start && !isUnspaced(text))) return 0;
  if (/^(?:[;:；]|--|\.\.\.)$/.test(before.text)) return 5;
  return 1 + (/^[,，、]$/.test(before.text) ? 2 : 0) + (CONJUNCTIONS.has(text) ? 1 : 0);
}

/** Covers every token with spans of at most `limit` tokens, none of which crosses a line break. */
export function splitSentences(text: string, tokens: readonly Token[], limit: number): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (const end of sentenceEnds(text, tokens)) {
    let opens = true;
    for (; end - from > limit; opens = false) {
      const left = end - from;
      const even = from + left / Math.ceil(left / limit);
      const margin = Math.ceil(limit / 4);
      let cut = from + limit;
      let best = -Infinity;
      for (let at = from + margin; at <= Math.min(from + limit, end - margin); at++) {
        const score = seam(tokens, at) - Math.abs(at - even) / limit;
        if (score > best) [best, cut] = [score, at];
      }
      spans.push({ from, to: cut, opens });
      from = cut;
    }
    spans.push({ from, to: end, opens });
    from = end;
  }
  return spans;
}
