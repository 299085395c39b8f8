import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { loadCorpus } from '../../../train/data/load.js';
import { tempFolder } from '../../support/cli.js';
import { allTexts, loadFolder, loadTable, refused } from '../../support/corpora.js';
import { asLines } from '../../support/saved-as.js';

const ROWS = [
  ['train', 'negative', 'Cold soup.'],
  ['train', 'negative', 'Slow, rude staff.'],
  ['train', 'positive', 'Warm bread.'],
  ['train', 'positive', 'A lovely café.'],
  ['dev', 'negative', 'Never again.'],
  ['dev', 'positive', 'We will be back.'],
  ['test', 'negative', 'Too salty.'],
  ['test', 'positive', 'Just right.'],
];
const TEXTS = {
  train: [
    ['Cold soup.', 'Slow, rude staff.'],
    ['Warm bread.', 'A lovely café.'],
  ],
  dev: [['Never again.'], ['We will be back.']],
  test: [['Too salty.'], ['Just right.']],
};

/** Each row goes to the file that `name` gives it, as `line` writes it. */
function spread(name, line = (row) => row[2], header = '') {
  const files = {};
  for (const row of ROWS) files[name(...row)] = `${files[name(...row)] ?? header}${line(row)}\n`;
  return files;
}

const csvLine = ([split, style, text]) => `"${text}",${style},${split}`;
const jsonLine = ([split, style, text]) => JSON.stringify({ text, style, split });
const FORMS = {
  'SPLIT.STYLE': spread((split, style) => `${split}.${style}`),
  'SPLIT.STYLE.txt': spread((split, style) => `${split}.${style}.txt`),
  'sentiment.train.0': spread((split, style) => `sentiment.${split}.${Number(style === 'positive')}`),
  'SPLIT/STYLE': spread((split, style) => `${split === 'dev' ? 'tune' : split}/${style}`),
  CSV: spread(() => 'all.csv', csvLine, 'Review,Sentiment,Split\n'),
  TSV: spread(
    () => 'all.tsv',
    (row) => row.join('\t'),
    'partition\tlabel\tsentence\n',
  ),
  'JSON Lines': spread(() => 'all.jsonl', jsonLine),
  'a table for each split': spread(
    (split) => `${split === 'dev' ? 'validation' : split}.csv`,
    ([, style, text]) => `${style},"${text}"`,
    'class,text\n',
  ),
};

describe('the forms of a corpus', () => {
  it.each(Object.entries(FORMS))('reads %s, gzipped or not, among other files', async (_, files) => {
    const { hash } = await loadFolder(FORMS['SPLIT.STYLE']);
    const packed = Object.entries(files).map(([name, text]) => [`${name}.gz`, gzipSync(text as string)]);
    for (const form of [files, Object.fromEntries(packed)]) {
      const corpus = await loadFolder({ ...form, 'README.txt': 'About.', '.DS_Store': '\0\0' });
      expect(corpus).toMatchObject({ styles: ['negative', 'positive'], texts: TEXTS, hash });
    }
  });

  it('gives another hash when a text changes', async () => {
    const files = FORMS['SPLIT.STYLE'];
    expect((await loadFolder({ ...files, 'test.positive': 'Just fine.\n' })).hash).not.toBe(
      (await loadFolder(files)).hash,
    );
  });

  it('keeps references lined up with their texts, past blank lines', async () => {
    const { texts, references } = await loadFolder({
      ...FORMS['SPLIT.STYLE'],
      'test.negative': 'Too salty.\n\nToo dry.\n',
      'references/test.negative.0': 'Well salted.\n\nMoist.',
      'references/test.negative.1': '\n\nJuicy.\n\n\n',
    });
    expect(texts.test[0]).toEqual(['Too salty.', '', 'Too dry.']);
    expect(references.test).toEqual([[['Well salted.'], [], ['Moist.', 'Juicy.']], []]);
  });

  it("reads the field's reference files", async () => {
    const files = { ...FORMS['sentiment.train.0'], 'reference.0': 'Too salty.\tTasty.\n', 'reference1.1': 'Wrong.\n' };
    expect((await loadFolder(files)).references.test).toEqual([[['Tasty.']], [['Wrong.']]]);
  });

  it("gives each of GYAFC's styles the references that are named for the other", async () => {
    const domain = {
      'Family_Relationships/train/informal': 'u ok\n',
      'Family_Relationships/train/formal': 'Are you well?\n',
      'Family_Relationships/tune/informal': 'thx\n',
      'Family_Relationships/tune/formal': 'Goodbye.\n',
      'Family_Relationships/tune/formal.ref0': 'Thank you.\n',
      'Family_Relationships/tune/formal.ref1': 'Many thanks.\n',
      'Family_Relationships/tune/informal.ref0': 'bye\n',
    };
    const folder = tempFolder(domain);
    const { styles, references } = await loadCorpus(join(folder, 'Family_Relationships'));
    expect(styles).toEqual(['formal', 'informal']);
    expect(references.dev).toEqual([[['bye']], [['Thank you.', 'Many thanks.']]]);
    await refused(loadCorpus(folder), /Name one of those in it: "Family_Relationships"/);
  });

  it("takes the questions of two topics from Yahoo's table, or of those that are picked", async () => {
    const table = asLines([
      '"8","Who sang ""Help""?","","A band."',
      '"10","Who votes?\\nAnd why?","Just asking","Adults."',
      '"6","Who won?","","Nobody."',
    ]);
    expect(allTexts(await loadFolder({ 'train.csv': table, 'classes.txt': 'Sports\n', 'readme.txt': '' }))).toEqual({
      entertainment: ['Who sang "Help"?'],
      politics: ['Who votes? And why?'],
    });
    expect((await loadTable(table, { styles: ['sports', '8=music'] })).styles).toEqual(['music', 'sports']);
  });

  it.each([
    [{}, /holds no corpus/],
    [{ 'a.txt': 'One.\n' }, /only the style "a"/],
    [{ 'a.csv': '', 'b.csv': '' }, /not one corpus.*"a.csv", "b.csv"/],
    [{ 'train.a': 'x\n', 'train.A.txt': 'y\n', 'train.b': 'z\n' }, /hold the same part/],
    [{ ...FORMS['SPLIT.STYLE'], 'references/dev.negative.0': 'a\nb\n' }, /dev.negative.0 has 2 lines.*has 1/],
  ])('refuses a folder that is no corpus: %#', (files, message) => refused(loadFolder(files), message));
});

describe('columns and styles', () => {
  const stars = asLines(['id,remark,stars', '1,Awful,1', '2,Poor,2.0', '3,So-so,3', '4,Superb,5']);

  it('takes columns by name or number, and picks, renames and merges styles', async () => {
    const styles = ['1=Bad', '2=bad', '5=good'];
    for (const [textColumn, styleColumn] of [
      ['Remark', 'stars'],
      ['2', '3'],
    ]) {
      const corpus = await loadTable(stars, { textColumn, styleColumn, styles });
      expect(allTexts(corpus)).toEqual({ bad: ['Awful', 'Poor'], good: ['Superb'] });
      expect(corpus.reading.dropped).toContainEqual(expect.objectContaining({ reason: 'not in --styles', count: 1 }));
    }
  });

  it('keeps the first row of a table that has no header', async () => {
    const corpus = await loadTable('Awful,a\nSuperb,b\nPoor,a\n', { textColumn: '1', styleColumn: '2' });
    expect(allTexts(corpus)).toEqual({ a: ['Awful', 'Poor'], b: ['Superb'] });
  });

  it.each([
    [stars, {}, /line 1: there is no text column among "id", "remark", "stars".*--text-column/],
    [stars, { textColumn: 'remark', styleColumn: 'stars', styles: ['1', '4'] }, /no style "4".*"1", "2", "3", "5"/],
    ['review,comment,label\na,b,c\n', {}, /line 1: "review", "comment" could each be the text column/],
    ['text,label,split\na,b,later\n', {}, /line 2: there is no split "later"/],
    ['text,label\n,a\n,b\n', {}, /no texts. Dropped 2: no text \(first at .*line 2\)/],
    [`text,label\n${'x,good\ny,bad\n'.repeat(20)}z,godo\n`, {}, /line 42: the style "godo" has 1 training text/],
  ])('says what is wrong: %#', (table, options, message) => refused(loadTable(table, options), message));
});

describe('the splits that a corpus lacks', () => {
  const texts = (word) => Array.from({ length: 200 }, (_, index) => `${word} ${index}`);
  const files = { 'a.txt': asLines(texts('apple')), 'b.txt': asLines(texts('pear')) };

  it('are a twentieth each, by the seed and not by the order of lines', async () => {
    const corpus = await loadFolder(files, { seed: 3 });
    expect(Object.values(corpus.texts).map(([a]) => a.length)).toEqual([180, 10, 10]);
    expect(allTexts(corpus)).toEqual({ a: texts('apple').sort(), b: texts('pear').sort() });
    const reversed = await loadFolder({ ...files, 'a.txt': asLines(texts('apple').reverse()) }, { seed: 3 });
    expect(reversed.texts.dev[0].toSorted()).toEqual(corpus.texts.dev[0].toSorted());
    expect((await loadFolder(files, { seed: 4 })).texts.dev[0]).not.toEqual(corpus.texts.dev[0]);
  });

  it('leave no copy of a held-out text in training', async () => {
    const corpus = await loadFolder({ ...files, 'a.txt': asLines([...texts('apple'), ...texts('APPLE')]) });
    const train = corpus.texts.train[0].map((text) => text.toLowerCase());
    expect([...corpus.texts.dev[0], ...corpus.texts.test[0]].filter((text) => train.includes(text))).toEqual([]);
    expect(corpus.reading.dropped).toEqual([{ reason: 'a copy of a held-out text', count: 20 }]);
  });
});

describe("a user's tags", () => {
  const files = { 'train.a': "It won't go.\n\nFine\n", 'train.b': 'Ja gut\n', 'dev.a': 'x\n', 'test.a': 'y\n' };

  it('go with tokens, or with the words between spaces', async () => {
    const { tags } = await loadFolder({ ...files, 'tags/train.a': 'P M V\n\nA\n', 'tags/train.b': 'I A\n' });
    expect(tags).toEqual([[['P', 'M', 'M', 'V', 'V'], ['A']], [['I', 'A']]]);
    const table = 'text,style,pos\nJa!,a,I X\nNein,b,I\n';
    expect((await loadTable(table, { tagsColumn: 'pos' })).tags).toEqual([[['I', 'X']], [['I']]]);
  });

  it('stay with their texts when some are held out', async () => {
    const rows = [...'abcdefghijkl'].map((letter, index) => `${letter},s${index % 2},${letter.toUpperCase()}`);
    const { texts, tags } = await loadTable(asLines(['text,style,pos', ...rows]), { tagsColumn: 'pos' });
    expect(texts.train.flat()).toHaveLength(8);
    expect(tags.flat(2)).toEqual(texts.train.flat().map((text) => text.toUpperCase()));
  });

  it('must fit, and cover every style', async () => {
    await refused(loadFolder({ ...files, 'tags/train.a': 'P M\n' }), /train.a, line 1: 2 tags for a text of 5 tokens/);
    await refused(loadFolder({ ...files, 'tags/train.b': 'I A\n' }), /"a" lacks tags/);
  });
});
