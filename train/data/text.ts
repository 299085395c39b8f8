import { TstError } from '../../runtime/src/errors.js';
import { LenientDecoder, toUtf8, wideEncoding } from './encoding.js';
import { LIMITS } from './limits.js';
import type { ReadOptions } from './options.js';
import { peek, unpacked, type Source } from './source.js';
import { place } from './wording.js';

const [LF, CR] = [10, 13];
const PIECE = 2 ** 16;

export const LINE_BREAK = /\r\n?|\n/g;

export const countBreaks = (text: string): number => text.match(LINE_BREAK)?.length ?? 0;

export function lineTooLong(name: string, line: number): TstError {
  return new TstError(
    `${place(name, line)}: over the limit of ${LIMITS.line / 2 ** 20} MB for one line. Put each text on a line of its own.`,
  );
}

/**
 * A source's text in blocks of whole lines, each given as soon as it has arrived. Line breaks and the byte-order mark
 * are kept, and a block may end between a CR and its LF.
 */
export async function* textBlocks(source: Source, { encoding, onNote }: ReadOptions = {}): AsyncGenerator<string> {
  const { head, all, close } = await peek(
    unpacked(source),
    (chunks) => chunks.at(-1)!.includes(LF) || Buffer.concat(chunks).length >= 4096,
  );
  try {
    encoding ??= wideEncoding(Buffer.concat(head), source.name);
    const decoder = new LenientDecoder(source.name, onNote);
    let line = 1;
    let afterCr = false;
    const decode = (block: Buffer): string => {
      if (afterCr && block[0] === LF) line--;
      afterCr = block.at(-1) === CR;
      const text = decoder.decode(block, line);
      line += countBreaks(text);
      return text;
    };

    let pending: Buffer[] = [];
    let size = 0;
    for await (const chunk of encoding ? toUtf8(all, encoding) : all) {
      for (let start = 0; start < chunk.length; start += PIECE) {
        const piece = chunk.subarray(start, start + PIECE);
        const end = Math.max(piece.lastIndexOf(LF), piece.lastIndexOf(CR)) + 1;
        const rest = end === 0 ? piece.length : piece.findIndex((byte) => byte === LF || byte === CR);
        if (size + rest > LIMITS.line) throw lineTooLong(source.name, line);
        if (end > 0) {
          yield decode(Buffer.concat([...pending, piece.subarray(0, end)]));
          [pending, size] = [[], 0];
        }
        pending.push(piece.subarray(end));
        size += piece.length - end;
      }
    }
    if (size > 0) yield decode(Buffer.concat(pending));
  } finally {
    await close();
  }
}

/** Blocks of text as batches of lines, without their breaks and without the byte-order mark. */
export async function* splitLines(blocks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let skip = '\ufeff';
  for await (const block of blocks) {
    const lines = (skip && block.startsWith(skip) ? block.slice(1) : block).split(LINE_BREAK);
    skip = block.endsWith('\r') ? '\n' : '';
    if (lines.at(-1) === '') lines.pop();
    if (lines.length > 0) yield lines;
  }
}

const UNTIDY = /[^ -~]| {2}|^ | $/;

/** A terminal's colour codes go whole: without their first character they would read as words. */
const INVISIBLE = /\p{Cc}(?<!\s)\[[\d;]*m|\ufeff|\u200b|(?!\s)\p{Cc}/gu;

/** One spelling for text that reads the same: composed accents, single spaces and no control characters. */
export function tidy(text: string): string {
  if (!UNTIDY.test(text)) return text;
  return text.replace(INVISIBLE, '').replace(/\s+/g, ' ').trim().normalize('NFC');
}
