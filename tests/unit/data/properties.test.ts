import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { TstError } from '../../../runtime/src/errors.js';
import { streamLines } from '../../../train/data/lines.js';
import { openTable } from '../../../train/data/table.js';
import { tidy } from '../../../train/data/text.js';
import { anyText } from '../../support/any-text.js';
import { loadTable } from '../../support/corpora.js';

const RUNS = { seed: 7, numRuns: 250 };

/** The bytes as a pipe might give them, cut anywhere. */
function arriving(bytes: Buffer, size: number, name = 'input') {
  const chunks = [];
  for (let start = 0; start < bytes.length; start += size) chunks.push(bytes.subarray(start, start + size));
  return { name, bytes: Readable.from(chunks) };
}

const gather = async (batches) => (await Readable.from(batches).toArray()).flat();

const chunkSize = fc.constantFrom(1, 2, 3, 7, 64, 4096);
const lineBreak = fc.constantFrom('\n', '\r\n', '\r');
const cell = anyText.map((text) => Buffer.from(text.replace(/[\0\ufeff]/g, '').slice(0, 60)).toString());
const line = cell.map((text) => text.replace(/[\r\n]/g, ''));
const saving = fc
  .tuple(fc.constantFrom('utf-8', 'utf-16le', 'utf-16be'), fc.boolean(), fc.boolean())
  .map(([encoding, marked, packed]) => (text) => {
    const bytes = iconv.encode(marked || encoding !== 'utf-8' ? `\ufeff${text}` : text, encoding);
    return packed ? gzipSync(bytes) : bytes;
  });

it('gives back any lines, however they are saved and cut', () =>
  fc.assert(
    fc.asyncProperty(fc.array(line), lineBreak, saving, chunkSize, async (lines, end, save, size) => {
      const bytes = save(lines.map((text) => text + end).join(''));
      expect(await gather(streamLines(arriving(bytes, size)))).toEqual(lines);
    }),
    RUNS,
  ));

it('gives back any cells with their line numbers, and writes a table that reads the same', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(cell, cell)),
      fc.constantFrom(',', ';', '\t', '|'),
      lineBreak,
      saving,
      chunkSize,
      async (cells, delimiter, end, save, size) => {
        const quote = (text) =>
          /["\r\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
        const records = [['text', 'style'], ...cells].map((row) => row.map(quote).join(delimiter) + end);
        const open = (bytes) =>
          openTable(arriving(bytes, size), (names) => names[0] === 'text' && names[1] === 'style');
        const table = await open(save(records.join('')));
        const rows = await gather(table.rows);
        const lineOf = (index) =>
          records
            .slice(0, index + 1)
            .join('')
            .split(/\r\n?|\n/).length;
        expect(rows).toEqual(cells.map((row, index) => ({ cells: row, line: lineOf(index) })));

        const written = table.title + [table.header, ...rows].map((row) => table.format(row, 0)).join('');
        expect((await gather((await open(Buffer.from(written))).rows)).map((row) => row.cells)).toEqual(cells);
      },
    ),
    RUNS,
  ));

it('replaces one value of any JSON object, and leaves every other byte', () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue(), cell, cell, async (other, before, after) => {
      const json = (text) =>
        `{ "a": ${JSON.stringify({ text: before, other })}, "text" : ${JSON.stringify(text)}, "z": [1.50, "text"] }\n`;
      const table = await openTable(arriving(Buffer.from(json(before)), 64), () => false);
      const [row] = await gather(table.rows);
      expect(table.format(row, table.columns.indexOf('text'), after)).toBe(json(after));
    }),
    RUNS,
  ));

it('reads a damaged table or refuses it with a message, and never crashes', () => {
  const tables = [
    'text,style\n"a, b",x\nc,y\n"d\ne",x\n',
    'text\tstyle\na\tx\né\ty\n',
    '{"text":"a","style":"x"}\n{"text":["b"],"style":1}\n',
  ].flatMap((text) => [Buffer.from(text), gzipSync(text), iconv.encode(`\ufeff${text}`, 'utf-16le')]);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('",\t\r\n\0{}')));
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.array(byte, { maxLength: 3 })), { maxLength: 4 });
  return fc.assert(
    fc.asyncProperty(fc.constantFrom(...tables), damage, async (table, changes) => {
      const bytes = [...table];
      for (const [at, removed, added] of changes) bytes.splice(at % (bytes.length + 1), removed, ...added);
      const result = await loadTable(Buffer.from(bytes)).catch((error) => error);
      if (result instanceof Error) {
        expect(result).toBeInstanceOf(TstError);
        expect(result.message).toMatch(/^\P{Cc}*corpus\.csv\P{Cc}*$/u);
      } else expect(result.styles.length).toBeGreaterThan(1);
    }),
    { ...RUNS, numRuns: 500 },
  );
});

it('has one tidy spelling for every form of a text', () =>
  fc.assert(
    fc.property(anyText, (text) => {
      expect(tidy(tidy(text))).toBe(tidy(text));
      expect(tidy(` ${text.normalize('NFD')}\t`)).toBe(tidy(text));
    }),
    RUNS,
  ));
