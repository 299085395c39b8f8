import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type Iconv from 'iconv-lite';
import { TstError } from '../../runtime/src/errors.js';
import { place, quoted } from './wording.js';

// Most files are UTF-8 and never need the library's tables.
const iconv = (): typeof Iconv => createRequire(import.meta.url)('iconv-lite') as typeof Iconv;

const NOT_TEXT: [RegExp, string][] = [
  [/^504b0304/, 'a zip archive or a workbook'],
  [/^d0cf11e0/, 'an Excel or Word file'],
  [/^255044462d/, 'a PDF file'],
  [/^5041523115/, 'a Parquet file'],
  [/^(89504e47|ffd8ff)/, 'an image'],
  [/^(fd377a585a|28b52ffd|425a683.3141|377abcaf)/, 'compressed with something other than gzip'],
];

const MARKS = [
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
];

/** The UTF-16 or UTF-32 encoding that a file's first bytes show, if any. Refuses what is not text. */
export function wideEncoding(head: Buffer, name: string): string | undefined {
  const start = head.toString('hex', 0, 8);
  const kind = NOT_TEXT.find(([signature]) => signature.test(start))?.[1];
  if (kind) throw new TstError(`${name} is ${kind}. Save it as plain text, CSV or JSON Lines.`);
  const marked = MARKS.find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];

  // Without a mark, UTF-16 shows as zero bytes on one side of each pair: in ASCII letters, or at least in line breaks.
  const pairs = Math.min(head.length >> 1, 2048);
  const sides = [0, 1].map((side) => {
    const partners = Array.from({ length: pairs }, (_, pair) => 2 * pair + side)
      .filter((at) => head[at] === 0)
      .map((at) => head[at ^ 1]);
    return { zeros: partners.length, breaks: partners.filter((byte) => byte === 10 || byte === 13).length };
  });
  const breaks = head.subarray(0, 2 * pairs).filter((byte) => byte === 10 || byte === 13).length;
  const side = sides[1].zeros >= sides[0].zeros ? 1 : 0;
  const likely = sides[side].zeros > pairs / 2 || sides[side].breaks > breaks / 2;
  if (likely && sides[side].zeros > 2 * sides[1 - side].zeros) return side === 1 ? 'utf-16le' : 'utf-16be';
  if (sides[0].zeros + sides[1].zeros > Math.max(3, pairs / 16)) {
    throw new TstError(`${name} is not text. Save it as plain text, CSV or JSON Lines, or give its --encoding.`);
  }
  return undefined;
}

export async function* toUtf8(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  if (!iconv().encodingExists(encoding)) {
    throw new TstError(
      `There is no encoding ${quoted(encoding)}. Try utf-8, utf-16le, windows-1251, gbk or shift_jis.`,
    );
  }
  const decoder = iconv().getDecoder(encoding, { stripBOM: false });
  let held = '';
  for await (const chunk of chunks) {
    const text = held + decoder.write(chunk);
    // A chunk can end between the halves of a surrogate pair.
    held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    yield Buffer.from(text.slice(0, text.length - held.length));
  }
  yield Buffer.from(held + (decoder.end() ?? ''));
}

// These patterns read bytes, one to a character.
const SEQUENCE =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/g;
/** A word's last letter and the punctuation after it can be valid UTF-8 by chance, as in "Fuß“" and "café…”". */
const BY_CHANCE =
  /(?<=[A-Za-z])(?:[\xc7-\xcf\xd1-\xdf]|[\xe0\xe1\xe8-\xed][\x85\xa0])[\x85\x91-\x94\x96\x97\xa0\xab\xbb]/g;
const HIGH = /[\x80-\xff]/g;
/** Windows-1252 leaves five bytes undefined, and FF is far more often damage than "ÿ". */
const NO_CHARACTER = /[\x81\x8d\x8f\x90\x9d\xff]/g;

/** Decodes UTF-8 that may turn out to be Windows-1252 or damaged. It never looks ahead, so it can serve a stream. */
export class LenientDecoder {
  private legacy = false;
  private damaged = false;

  constructor(
    private readonly name: string,
    private readonly onNote?: (note: string) => void,
  ) {}

  /** `block` holds whole lines, the first of which is number `line`. */
  decode(block: Buffer, line: number): string {
    if (!this.legacy && isUtf8(block)) return block.toString();
    const lines = block.toString('latin1').match(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? [];
    return lines.map((bytes, index) => (bytes.search(HIGH) < 0 ? bytes : this.line(bytes, line + index))).join('');
  }

  private line(bytes: string, line: number): string {
    const strays = bytes.replace(SEQUENCE, '').match(HIGH)?.length ?? 0;
    const hasUtf8 = bytes.replace(BY_CHANCE, '').search(SEQUENCE) >= 0;
    if (strays === 0 && (hasUtf8 || !this.legacy)) return Buffer.from(bytes, 'latin1').toString();
    if (
      strays >= 6 &&
      bytes.match(HIGH)!.length > 2 * (bytes.match(/[a-z]/gi)?.length ?? 0) &&
      /[\x80-\xff]{4}/.test(bytes)
    ) {
      throw new TstError(
        `${place(this.name, line)}: this is neither UTF-8 nor Windows-1252. ` +
          'Save the file as UTF-8, or give its --encoding (such as windows-1251, gbk or shift_jis).',
      );
    }
    const kept = hasUtf8
      ? bytes.replace(new RegExp(`(${SEQUENCE.source})|${HIGH.source}`, 'g'), '$1')
      : bytes.replace(NO_CHARACTER, '');
    if (kept.length < bytes.length && !this.damaged) {
      this.damaged = true;
      this.onNote?.(`${place(this.name, line)}: left out a byte that is not text, as with any later ones.`);
    }
    if (hasUtf8 || kept.search(HIGH) < 0) return Buffer.from(kept, 'latin1').toString();
    if (!this.legacy) {
      this.legacy = true;
      this.onNote?.(`${place(this.name, line)}: not UTF-8, so this line and any like it were read as Windows-1252.`);
    }
    return iconv().decode(Buffer.from(kept, 'latin1'), 'windows-1252');
  }
}
