import { NUMBER } from './vocabulary.js';

/** Raised whenever some text would give other tokens, since a model only knows the tokens it was trained on. */
export const TOKENIZER_VERSION = 1;

export interface Token {
  /** What the model sees: lower case and NFC, with one spelling for quotes, dashes, ellipses and numbers. */
  text: string;
  /** UTF-16 offsets into the input, as `slice` takes them. */
  start: number;
  end: number;
}

const raw = String.raw;

/** The scripts that are written without spaces, as the body of a character class. */
export const UNSPACED = raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ーｰﾞﾟ〆`;

// Every repeat is bounded, so a failed alternative costs a constant and any input takes linear time.
// Iota is named because it folds to a combining mark, so the negated class loses it when case is ignored.
const LETTER = raw`(?:[^\P{L}${UNSPACED}]|ι)`;
const ALNUM = raw`(?:${LETTER}|\p{N})`;
const RUN = raw`${ALNUM}(?:${ALNUM}|[\p{M}\u00ad\u200c\u200d]){0,255}`;
const APOSTROPHE = "['’‘ʼ´`]";
const LINK_BODY = raw`[^\s<>"“”\u3000-\u303f\uff00-\uffef\p{Extended_Pictographic}]{1,8192}`;
const LABEL = raw`${ALNUM}(?:${ALNUM}|[\p{M}-]){0,62}`;
// Without a scheme, only endings that are not English words: "good.it was" lacks a space and is no link.
const DOMAIN = raw`(?:${LABEL}\.){1,4}(?:com|org|net|edu|gov|io|ai|app|dev|info|biz|co|uk|ca|au|eu|de|fr|ru|cn|jp|tv|ly)`;
const PICTURE = raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}][\p{Emoji_Modifier}\p{M}\u{e0020}-\u{e007f}]{0,16}`;

const TOKEN = new RegExp(
  [
    raw`(?<skip>[\s\p{Cc}\p{Cf}])`,
    raw`(?<link>(?:https?://|ftp://|mailto:|www\.)${LINK_BODY})`,
    raw`${ALNUM}(?:${ALNUM}|[\p{M}._%+-]){0,63}@(?:${LABEL}\.){1,8}${LABEL}`,
    raw`(?<site>${DOMAIN}(?!${ALNUM})(?:\.[a-z]{2}(?!${ALNUM}))?(?:(?::\d{1,5})?/${LINK_BODY})?)`,
    raw`[\d#*]\ufe0f?\u20e3|\p{Regional_Indicator}{2}|${PICTURE}(?:\u200d${PICTURE}){0,16}`,
    raw`(?<!${ALNUM})(?:@|#(?=${LETTER}))(?:${ALNUM}|[\p{M}_]){1,128}`,
    raw`_num_|</?[a-z]\w{0,30}/?>`,
    // Initials (p.m), shorthand (a/c, w/), grades (a+) and starred-out words (f***).
    raw`(?:${LETTER}(?:\.${LETTER}){1,8}|[a-z]/[a-z]|[a-z]\+{1,8}|[a-z]\*{2,16})(?!${ALNUM}|[\p{M}*]|${APOSTROPHE}(?!s)${LETTER})|w/`,
    raw`(?<word>${RUN}(?:(?:[-‐‑_]|${APOSTROPHE}|\*{1,8}|(?<=\p{N})[.,:/–](?=\p{N}))${RUN}){0,32})`,
    raw`(?<unspaced>[${UNSPACED}][${UNSPACED}\p{M}]{0,255})`,
    raw`(?<quote>[“”„‟«»]|''|\x60\x60)`,
    raw`(?<clitic>(?:${APOSTROPHE}|(?<=${LETTER} )['’] )(?:s|m|d|t|re|ve|ll)|${APOSTROPHE}(?:tis|twas|twere|twill|twould|em))(?!${ALNUM}|\p{M})`,
    raw`(?<dots>[.…](?: ?[.…]){1,64}|…)`,
    raw`(?<dash>-(?: ?-){1,64}|[–—―]{1,8})`,
    raw`[^]\p{M}{0,16}`,
  ].join('|'),
  'iuy',
);

const NUMERAL = /^\p{N}[\p{N}.,:/–‐‑-]*$/u;
const APOSTROPHES = new RegExp(APOSTROPHE, 'g');
const LAST_CLITIC = new RegExp(`${APOSTROPHE}(?:s|m|d|t|re|ve|ll)$`, 'i');
const NOT_PLAIN = /[^ -_a-~]/;

/** What "n't" can follow, as Penn Treebank text spells it. Shakespeare's "on 't" is not among them. */
export const AUXILIARIES: ReadonlySet<string> = new Set(
  'do does did is are was were has have had wo ca sha ai could would should must need might dare ought'.split(' '),
);

/** Words that other tokenizers cut in two, by their second half. */
const HALVES = new Map([
  ['na', ['gon', 'wan']],
  ['ta', ['got']],
]);
const SPLIT_AT_APOSTROPHE = /^(?:y ['’]all|c ['’]mon|o ['’]clock|ma ['’]am)$/i;

function normalise(text: string): string {
  const lower = text.toLowerCase();
  if (!NOT_PLAIN.test(lower)) return lower;
  return lower
    .replace(/\u00ad/g, '')
    .normalize('NFC')
    .replace(APOSTROPHES, "'")
    .replace(/[‐‑]/g, '-');
}

/** Adds a token, and mends the seam with the one before: "won" + "'t" is "wo" + "n't". */
function add(tokens: Token[], input: string, text: string, start: number, end: number): void {
  const last = tokens[tokens.length - 1] as Token | undefined;
  if (last && (last.end === start || (last.end === start - 1 && input[last.end] === ' '))) {
    if (text === "'t" && (last.text === 'n' || (last.text.endsWith('n') && AUXILIARIES.has(last.text.slice(0, -1))))) {
      start = last.end - 1;
      text = "n't";
      if (last.text === 'n') tokens.pop();
      else Object.assign(last, { text: last.text.slice(0, -1), end: start });
    } else if (text.length === 2 && HALVES.get(text)?.includes(last.text)) {
      Object.assign(last, { text: last.text + text, end });
      return;
    } else if (last.text === "'" && tokens.length > 1) {
      const first = tokens[tokens.length - 2];
      if (end - first.start < 10 && SPLIT_AT_APOSTROPHE.test(input.slice(first.start, end))) {
        tokens.pop();
        Object.assign(first, { text: `${first.text}'${text}`, end });
        return;
      }
    }
  }
  if (text === 'cannot' && end - start === 6) {
    tokens.push({ text: 'can', start, end: start + 3 }, { text: 'not', start: start + 3, end });
  } else tokens.push({ text, start, end });
}

function addWord(tokens: Token[], input: string, start: number, end: number): void {
  const word = input.slice(start, end);
  const cut = word.search(LAST_CLITIC);
  if (cut > 0) {
    addWord(tokens, input, start, start + cut);
    add(tokens, input, normalise(word.slice(cut)), start + cut, end);
  } else add(tokens, input, NUMERAL.test(word) ? NUMBER : normalise(word), start, end);
}

let segmenter: Intl.Segmenter | undefined;

/** The segmenter sees the composed form, so that both forms of a kana are cut alike. */
function addUnspaced(tokens: Token[], run: string, start: number): void {
  let composed = '';
  const offsets: number[] = [];
  for (const { 0: cluster, index } of run.matchAll(/[^]\p{M}*/gu)) {
    offsets[composed.length] = start + index;
    composed += cluster.normalize('NFC');
  }
  offsets[composed.length] = start + run.length;
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  let from = 0;
  for (const { index, segment } of segmenter.segment(composed)) {
    const to = index + segment.length;
    if (offsets[to] === undefined) continue;
    tokens.push({ text: composed.slice(from, to), start: offsets[from], end: offsets[to] });
    from = to;
  }
}

/** A link's length without the punctuation of the sentence round it. */
function linkLength(link: string): number {
  let length = link.length;
  let unopened = link.split(/[)\]]/).length - link.split(/[([]/).length;
  while (length > 1) {
    const last = link[length - 1];
    if (!".,;:!?'’*…".includes(last) && !(')]'.includes(last) && unopened-- > 0)) break;
    length--;
  }
  return length;
}

function isAsciiLetter(code: number): boolean {
  return (code | 32) >= 97 && (code | 32) <= 122;
}

/** Cuts text into the tokens that models read. Only white space and invisible characters lie between them. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    if (text.charCodeAt(start) === 32) {
      end++;
      continue;
    }
    // Most tokens are plain letters before a space, and need no pattern.
    while (end < text.length && end - start < 64 && isAsciiLetter(text.charCodeAt(end))) end++;
    if (end > start && (end === text.length || text.charCodeAt(end) === 32)) {
      add(tokens, text, text.slice(start, end).toLowerCase(), start, end);
      continue;
    }
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(text)!;
    const kind = match.groups!;
    const link = kind.link ?? kind.site;
    end = start + (link ? linkLength(link) : match[0].length);
    if (kind.word) addWord(tokens, text, start, end);
    else if (kind.unspaced) addUnspaced(tokens, kind.unspaced, start);
    else if (kind.clitic) add(tokens, text, normalise(kind.clitic).replace(' ', ''), start, end);
    else if (!kind.skip) {
      const spelling = kind.quote ? '"' : kind.dots ? '...' : kind.dash ? '--' : normalise(text.slice(start, end));
      tokens.push({ text: spelling, start, end });
    }
  }
  return tokens;
}

export function words(text: string): string[] {
  return tokenize(text).map((token) => token.text);
}
