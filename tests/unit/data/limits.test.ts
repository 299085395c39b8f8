import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { FIRST_WORD } from '../../../runtime/src/text/vocabulary.js';
import { checkCorpus } from '../../../train/data/check.js';
import { Collector } from '../../../train/data/collector.js';
import { encodeCorpus } from '../../../train/data/dataset.js';
import { LIMITS } from '../../../train/data/limits.js';
import { readLines, streamLines } from '../../../train/data/lines.js';
import { loadCorpus } from '../../../train/data/load.js';
import { fileSource } from '../../../train/data/source.js';
import { tempFolder } from '../../support/cli.js';
import { allTexts, loadFolder, loadTable, refused } from '../../support/corpora.js';
import { asLines } from '../../support/saved-as.js';

const drain = (source) => Readable.from(streamLines(source)).toArray();

describe('limits', () => {
  it('reads a line of exactly the limit, and refuses one byte more', async () => {
    const line = 'x'.repeat(LIMITS.line);
    const folder = tempFolder({ fits: `a\n${line}\nb`, over: `a\n${line}x\nb` });
    expect((await readLines(join(folder, 'fits'))).map(({ length }) => length)).toEqual([1, LIMITS.line, 1]);
    await refused(readLines(join(folder, 'over')), /over, line 2: over the limit of 1 MB/);
  });

  it('refuses an endless line without reading on', async () => {
    let read = 0;
    async function* endless() {
      for (; ; read += 2 ** 16) yield Buffer.alloc(2 ** 16, 'x');
    }
    await refused(drain({ name: 'stream', bytes: endless() }), /stream, line 1: over the limit/);
    expect(read).toBeLessThan(2 * LIMITS.line);
  });

  it('refuses a quoted cell that runs past the limit', () =>
    refused(
      loadTable(`text,style\nFine,a\n"${`${'x'.repeat(999)}\n`.repeat(1100)}",b\n`),
      /line 3: .*limit of 1 MB for one row/,
    ));

  it('refuses a file over the limit by its size, and a gzipped one as it unpacks', async () => {
    const folder = tempFolder({ 'a.txt': '', 'b.txt': 'x\n', 'packed.gz': gzipSync('line\n'.repeat(50_000)) });
    truncateSync(join(folder, 'a.txt'), LIMITS.file + 1);
    await refused(loadCorpus(folder), /a.txt is over the limit of 2 GB/);
    await refused(drain(fileSource(join(folder, 'packed.gz'), 100_000)), /packed.gz is over the limit/);
  });

  it('refuses too much text in all', () => {
    const collector = new Collector('corpus');
    const [style, text] = [collector.style('a', () => 'here'), 'x'.repeat(LIMITS.characters / 500)];
    for (let count = 0; count < 500; count++) collector.add(style, 'train', text);
    expect(() => collector.add(style, 'train', 'x')).toThrow(/over the limit of 10,000,000 texts or 500,000,000/);
  });

  it('takes 64 styles, and names the line of the next', async () => {
    const table = (count) => asLines(['text,style', ...Array.from({ length: count }, (_, at) => `x,s${at}`)]);
    expect((await loadTable(table(64))).styles).toHaveLength(64);
    await refused(loadTable(table(500)), /line 66: "s64" is one more than the limit of 64 styles/);
    expect((await loadTable(table(500), { styles: ['s1', 's499'] })).styles).toEqual(['s1', 's499']);
  });
});

describe("a style's name", () => {
  it.each(['../up', '/etc/x', '..', 'a\\b', 'c:x', '.hidden', '．．／up', 'x'.repeat(65)])(
    'cannot be %s',
    async (name) => {
      const table = `text,style\nOne,a\nTwo,${name}\n`;
      await refused(loadTable(table), /line 3: .* cannot name a style/);
      await refused(loadTable(table, { styles: [`a=${name}`] }), /--styles: .* cannot name a style/);
      expect((await loadTable(table, { styles: ['a', `${name}=b`] })).styles).toEqual(['a', 'b']);
    },
  );
});

describe('words that mean something to a program', () => {
  const ODD = ['constructor', '__proto__', '<eos>', '<unk>', '<pad>', 'tostring'];

  it('are ordinary labels and column names', async () => {
    const json = '{"__proto__":"One","constructor":"__proto__"}\n{"__proto__":"Two","constructor":"constructor"}\n{}\n';
    const corpus = await loadTable(json, { textColumn: '__proto__', styleColumn: 'constructor' }, 'odd.jsonl');
    expect(Object.entries(allTexts(corpus))).toEqual([
      ['__proto__', ['One']],
      ['constructor', ['Two']],
    ]);
  });

  it('are counted, numbered and tagged like any other', async () => {
    const corpus = await loadFolder({
      'train.a': `it is the ${ODD.join(' ')}\n`.repeat(9),
      'train.b': 'it is the end of it all , is it not\n'.repeat(9),
    });
    const { vocabulary, sentences, tagger } = encodeCorpus(corpus, {
      vocabulary: 99,
      minCount: 1,
      maxTokens: 40,
      targets: [],
    });
    const ids = [...sentences[0].at(0)];
    expect(Math.min(...ids)).toBeGreaterThanOrEqual(FIRST_WORD);
    expect(ids.map((id) => vocabulary.word(id)).join('')).toBe(`itisthe${ODD.join('')}`);
    expect(tagger.tag(ids)).toHaveLength(ids.length);
    expect(checkCorpus(corpus, 100).styles[0].markers).toEqual(expect.arrayContaining(['constructor', '<eos>']));
  });
});
