import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { allTexts, loadFolder, loadTable, refused } from '../../support/corpora.js';
import { asLines, SAVED_AS } from '../../support/saved-as.js';

const TEXTS = {
  bad: ['It was “stale”, and dear; €9!', 'She said "never".', 'Zoë didn’t like it'],
  good: ['A naïve café', 'Fuß“ und Größe', 'Plain and simple'],
};
const quote = (text) => `"${text.replaceAll('"', '""')}"`;
const rows = (write) => Object.entries(TEXTS).flatMap(([style, texts]) => texts.map((text) => write(text, style)));
const table = (delimiter, write = (text, style) => [quote(text), style]) =>
  asLines([`text${delimiter}style`, ...rows((text, style) => write(text, style).join(delimiter))]);
const CSV = table(',');
const JSON_LINES = asLines(rows((text, style) => JSON.stringify({ text, style })));

describe('a file as people save it', () => {
  const ways = { ...SAVED_AS, 'decomposed accents': (text) => text.normalize('NFD') };

  it.each(Object.entries(ways))('gives the same corpus with %s', async (_, save) => {
    expect(allTexts(await loadTable(save(CSV)))).toEqual(TEXTS);
    expect(allTexts(await loadTable(save(JSON_LINES), {}, 'corpus.jsonl'))).toEqual(TEXTS);
    const files = { 'bad.txt': save(asLines(TEXTS.bad)), 'good.txt': save(asLines(TEXTS.good)) };
    expect(allTexts(await loadFolder(files))).toEqual(TEXTS);
  });

  it.each(
    Object.entries({
      semicolons: table(';'),
      tabs: table('\t'),
      bars: table('|'),
      'spaces after commas': table(', ', (text, style) => [quote(text), quote(style)]),
      'blank rows': `\n${CSV.replaceAll('\n', '\n\n,\n  \n')}`,
      'a title': `Reviews, 2024\nExported on Monday\n\n${CSV}`,
      'a padded title': `Reviews;\n;\n${table(';')}`,
      "Excel's hint": `sep=;\n${table(';')}`,
      'quoted line breaks': table(',', (text, style) => [quote(text.replace(' ', '\r\n')), style]),
      'labels in mixed case, with spaces': table(',', (text, style) => [
        quote(text),
        text.length % 2 ? ` ${style.toUpperCase()} ` : style,
      ]),
      'labels in full-width letters or with a stop': CSV.replace(',bad', ',ｂａｄ').replace(',good', ',good.'),
      'colour codes': CSV.replace('Plain', '\x1b[1;32mPlain\x1b[0m'),
      'two exports joined': CSV.replace(',good\n', ',good\n\ufefftext,style\n'),
      'trailing delimiters': CSV.replaceAll('\n', ',,\n'),
    }),
  )('gives the same corpus from a table with %s', async (_, content) => {
    expect(allTexts(await loadTable(content))).toEqual(TEXTS);
  });

  it('reads the quotation marks of a raw tab-separated dump as text', async () => {
    const corpus = await loadTable('text\tstyle\n"Oh no\ta\nHe said "yes"\tb\n', {}, 'dump.tsv');
    expect(allTexts(corpus)).toEqual({ a: ['"Oh no'], b: ['He said "yes"'] });
  });

  it('says when it passes over a title', async () => {
    expect((await loadTable(`Reviews\n\n${CSV}`)).reading.notes[0]).toMatch(/line 3 was taken for the header/);
  });

  it('says where it guessed at an encoding, and what it dropped', async () => {
    const { reading } = await loadTable(SAVED_AS['Windows-1252'](`${CSV}\nNo label,\n`));
    expect(reading.notes[0]).toMatch(/corpus.csv, line 2: not UTF-8.*Windows-1252/);
    expect(reading.dropped).toEqual([
      { reason: 'blank', count: 1, first: expect.stringMatching(/line 8$/) },
      { reason: 'no style', count: 1, first: expect.stringMatching(/line 9$/) },
    ]);
  });

  it.each([
    ['windows-1251', 'Очень вкусный суп'],
    ['gbk', '这家餐厅很好吃'],
    ['shift_jis', 'とても美味しいです'],
  ])('asks for --encoding rather than misread %s', async (encoding, text) => {
    const bytes = iconv.encode(`text,style\nplain,a\n${text},b\n`, encoding);
    await refused(loadTable(bytes), /corpus.csv, line 3: .*--encoding/);
    expect(allTexts(await loadTable(bytes, { encoding })).b).toEqual([text]);
  });
});

describe('an ambiguous or broken file', () => {
  it.each([
    ['text,style\n"two\nlines",a\nGood, cheap,b\nFine,b\n', /corpus.csv, line 4: 3 cells where line 1 has 2/],
    ['text,style\nFine,a\n"Open,b\nNext,a\n', /corpus.csv, line 3: a cell opens with a quotation mark/],
    ['text,style\n"Open,b\nNext,a\nA "word",b\n"Last",a\n', /corpus.csv, line 2: a cell opens with a quotation mark/],
    [`${JSON_LINES}{"text": "cut`, /line 7: not valid JSON/],
    [`${JSON_LINES}[1]\n`, /line 7: a JSON array/],
    [gzipSync(CSV).subarray(0, 40), /corpus.csv: the gzip data is cut short/],
    [Buffer.from('PK\x03\x04rest'), /corpus.csv is a zip archive or a workbook/],
    [Buffer.alloc(500), /corpus.csv is not text/],
    ['', /corpus.csv has no rows/],
  ])('is refused with its name, the line and the cause: %#', (content, message) =>
    refused(loadTable(content), message),
  );

  it('is read with --literal-quotes where no cell is quoted', async () => {
    const corpus = await loadTable('text,style\nFine,a\n"Open,b\n', { literalQuotes: true });
    expect(allTexts(corpus)).toEqual({ a: ['Fine'], b: ['"Open'] });
  });
});
