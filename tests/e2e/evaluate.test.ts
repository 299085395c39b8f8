import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { parseHTML } from 'linkedom';
import { beforeAll, describe, expect, test } from 'vitest';
import { loadCorpus } from '../../train/data/load.js';
import { evaluateBundle, gatherEvaluations } from '../../train/evaluate/gather.js';
import { evaluationReport } from '../../train/evaluate/report/report.js';
import { tempFolder, tst, type Finished } from '../support/cli.js';
import { swapBundle } from '../support/swap-bundle.js';

const THINGS = ['soup', 'room', 'staff', 'bread', 'music', 'view', 'tea', 'garden'];
const WORDS = { bad: ['awful', 'poor', 'grim'], good: ['great', 'lovely', 'superb'] };
const lines = (style: 'bad' | 'good', count: number, verb = 'was') =>
  Array.from({ length: count }, (_, line) => `the ${THINGS[line % 8]} ${verb} ${WORDS[style][line % 3]} .`);
const file = (texts: string[]) => texts.map((text) => `${text}\n`).join('');
const MARKUP = '=1+1 <img src=x onerror=alert(1)> "a";b';
const LOG = [10, 20].flatMap((step) => [
  { type: 'step', step, seconds: 60, stage: 'main', losses: { '<b>"loss': 1 / step } },
  { type: 'validation', step, seconds: 60, stage: 'main', accuracy: 80, selfBleu: 50, copied: 3, best: step === 10 },
]);
const bundleIn = (folder: string, changes = {}) =>
  Object.fromEntries(Object.entries(swapBundle(changes)).map(([name, bytes]) => [`${folder}/${name}`, bytes]));

const cwd = tempFolder({
  ...Object.fromEntries(
    (['bad', 'good'] as const).flatMap((style) => {
      const other = lines(style === 'bad' ? 'good' : 'bad', 8);
      return [
        [`corpus/train.${style}`, file([...lines(style, 48), ...lines(style, 48, 'is')])],
        [`corpus/dev.${style}`, file(lines(style, 6, 'is'))],
        [`corpus/test.${style}`, file(lines(style, 8))],
        [`corpus/references/test.${style}.0`, file(other)],
        [`perfect/test.${style}`, file(other)],
        [`raw/test.${style}`, file(other.map((text) => text.replace('the', 'The').replace(' .', '.')))],
        [`empty/test.${style}`, '\n'.repeat(8)],
        [`collapsed/test.${style}`, file(Array(8).fill('the tea was great .'))],
      ];
    }),
  ),
  ...bundleIn('swap/model', { styles: ['bad', 'good'], targets: ['bad', 'good'] }),
  'swap/log.jsonl': file(LOG.map((entry) => JSON.stringify(entry))),
  ...bundleIn('other'),
  ...bundleIn('runs/corpus', { styles: ['bad', 'good'], targets: ['bad', 'good'] }),
  'half/test.bad': file([...lines('good', 4), ...lines('bad', 8).slice(4)]),
  '<i>odd/test.bad': file(Array(8).fill(MARKUP)),
  'short/test.bad': file(lines('good', 7)),
});
const run = (...args: string[]) => tst(args, { cwd, env: { TST_CACHE: join(cwd, 'cache') } });
const evaluate = (...args: string[]) => run('evaluate', 'corpus', '--threads', '1', '--engine', 'onnx', ...args);
const rowsOf = ({ stdout }: Finished) => Object.fromEntries(JSON.parse(stdout).rows.map((row) => [row.name, row]));

describe('tst evaluate', () => {
  let first: Finished;
  beforeAll(async () => {
    first = await evaluate(
      '--outputs',
      'perfect',
      'raw',
      'empty',
      '--outputs',
      'half',
      '<i>odd',
      '--json',
      '--report',
      'out/r.html',
    );
    expect(first.code, first.stderr).toBe(0);
  });

  test('scores folders, and copying on the same lines', () => {
    const rows = rowsOf(first);
    const perfect = {
      accuracy: 100,
      fastTextAccuracy: 100,
      bleu: 100,
      unchanged: 0,
      references: { least: 1, most: 1 },
    };
    expect(rows.perfect).toMatchObject({ ...perfect, lines: 16, tokenisation: 'spaces' });
    expect(rows.raw).toMatchObject({ ...perfect, tokenisation: 'tst', perplexity: rows.perfect.perplexity });
    expect(rows.half).toMatchObject({
      lines: 8,
      accuracy: 50,
      unchanged: 50,
      directions: [{ from: 'bad', to: 'good' }],
    });
    expect(rows['copy (bad → good)']).toMatchObject({
      copy: true,
      lines: 8,
      accuracy: 0,
      selfBleu: 100,
      unchanged: 100,
    });
    expect(rows['copy (bad → good, good → bad)'].lines).toBe(16);
    expect(rows['<i>odd'].perplexity).toBeGreaterThan(10 * rows.perfect.perplexity);
    expect(JSON.parse(first.stdout).judges.textCnn.accuracy).toBe(100);
  });

  test('empty outputs score', () => {
    const { empty } = rowsOf(first);
    expect(empty).toMatchObject({ accuracy: 0, bleu: 0, selfBleu: 0, geometricMean: 0 });
    expect(empty.perplexity).toBeGreaterThan(1);
    expect(JSON.stringify(empty)).not.toContain('null');
    expect(first.stderr).toContain('16 of 16 outputs are empty');
  });

  test('the report stands alone, and shows text as text', () => {
    const { document } = parseHTML(readFileSync(join(cwd, 'out/r.html'), 'utf8'));
    expect(document.querySelectorAll('img, i, script, link, [src], [href]').length).toBe(0);
    expect(document.querySelector('svg')!.textContent).toContain('<i>odd');
    expect(document.querySelectorAll('svg circle').length).toBe(7);
    expect(document.body.textContent).toContain('onerror=alert(1)');
    expect(document.querySelectorAll('ins').length).toBeGreaterThan(0);
  });

  test('a run gives a row for each beam, its curves, and rewrites that score the same when read back', async () => {
    const made = await evaluate(
      '--model',
      'swap',
      '--beam',
      '1,4',
      '--save-outputs',
      'saved',
      '--json',
      '--report',
      'run.html',
    );
    const rows = rowsOf(made);
    expect(Object.keys(rows)).toEqual(['copy', 'swap', 'swap, beam 4']);
    // The bundle knows one of each style's three words.
    expect(rows.swap).toMatchObject({ lines: 16, accuracy: 37.5, unchanged: 62.5 });
    expect(readFileSync(join(cwd, 'saved/swap/test.bad'), 'utf8')).toMatch(
      /^the soup was great \.\nthe room was poor \.\n/,
    );
    expect(rowsOf(await evaluate('--outputs', 'saved/swap', '--json')).swap).toEqual(rows.swap);

    const { document } = parseHTML(readFileSync(join(cwd, 'run.html'), 'utf8'));
    const captions = [...document.querySelectorAll('figcaption')].map((caption) => caption.textContent);
    expect(captions).toEqual(['Dev accuracy', 'Dev self-BLEU', 'Share copied', 'Loss: <b>"loss']);
    expect(document.querySelectorAll('b').length).toBe(0);
    expect(document.body.textContent).toContain('best checkpoint, at step 10');
  });

  test('evaluations that were made apart gather into one table and report', async () => {
    const corpus = await loadCorpus(join(cwd, 'corpus'), { seed: 1 });
    const apart = async (name: string, options = {}) => {
      const settings = {
        name,
        split: 'test',
        cache: join(cwd, 'cache/judges'),
        engine: 'onnx',
        threads: 1,
        ...options,
      } as const;
      return JSON.parse(JSON.stringify(await evaluateBundle(corpus, join(cwd, 'swap/model'), settings)));
    };
    const [a, b, oneWay] = [
      await apart('a'),
      await apart('b', { decodings: [{ beam: 2 }] }),
      await apart('c', { to: ['good'] }),
    ];
    const names = (...parts) => gatherEvaluations(parts).results.rows.map(({ name }) => name);
    expect(names(a, b)).toEqual(['copy', 'a', 'b, beam 2']);
    expect(names(a, oneWay)).toEqual(['copy (bad → good, good → bad)', 'copy (bad → good)', 'a', 'c']);

    const gathered = gatherEvaluations([a, b, oneWay]);
    expect(gathered.details.map(({ samples }) => samples.length)).toEqual([16, 8, 16, 16, 8]);
    expect(gathered.results.warnings).toEqual([]);
    expect(await evaluationReport('Sweep', gathered)).toContain('b, beam 2');

    b.results.judges.textCnn.accuracy--;
    expect(gatherEvaluations([a, b]).results.warnings).toEqual([expect.stringContaining('--cache')]);
    b.results.split = 'dev';
    expect(() => gatherEvaluations([a, b])).toThrow('differ in their split');
  });

  test('a later run trains nothing, and a split without references has no BLEU', async () => {
    expect(first.stderr).toContain('Training');
    const { stdout, stderr } = await evaluate('--split', 'dev', '--limit', '2', '--to', 'good', '--markdown');
    expect(stderr).toBe('');
    expect(stdout).toMatch(/^\| System +\| +Accuracy \| fastText \| +Self-BLEU/);
    expect(stdout).toContain('2 lines, bad → good');
  });

  test('reverse PPL finds outputs that collapsed', async () => {
    const rows = rowsOf(await evaluate('--outputs', 'collapsed', '--reverse-ppl', '--json'));
    expect(rows.collapsed.reversePerplexity).toBeGreaterThan(2 * rows.copy.reversePerplexity);
  });

  test('warns of judges that are no better than chance', async () => {
    const same = { bad: lines('bad', 24), good: lines('good', 24) };
    const folder = tempFolder({
      'train.a': file(same.bad),
      'train.b': file(same.good),
      'dev.a': 'x\n',
      'dev.b': 'y\n',
      'test.a': file(lines('bad', 4, 'is')),
      'test.b': file(lines('bad', 4, 'seems')),
    });
    const { stderr } = await run('evaluate', folder, '--threads', '1', '--engine', 'onnx');
    expect(stderr).toContain('The TextCNN judge is right on only 50.0%');
  });

  test.each([
    [['--outputs', 'short', '--limit', '2'], /has 7 lines, but .* has 8/],
    [['--outputs', 'perfect', '--split', 'dev'], /Put dev\.bad or dev\.good in perfect/],
    [['--outputs', 'nowhere'], /nowhere is not a folder/],
    [['--to', 'fine'], /Use one of: bad, good/],
    [['--model', 'other'], /knows the styles negative, positive, but the corpus has bad, good/],
    [['--model', 'runs/corpus', '--save-outputs', '.'], /would replace files in corpus/],
    [['--beam', '4'], /Add --model/],
    [['--report', 'corpus'], /Cannot write corpus/],
  ])('refuses %j', async (args, message) => {
    expect(await evaluate(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });
});

describe('tst rate', () => {
  const write = [
    'rate',
    'sheet',
    'corpus',
    '--to',
    'good',
    '--references',
    '--outputs',
    'half',
    '<i>odd',
    '--out',
    'rate/s.csv',
  ];
  let sheet: Record<string, string>[];
  beforeAll(async () => {
    expect((await run(...write)).code).toBe(0);
    sheet = parse(readFileSync(join(cwd, 'rate/s.csv')), { bom: true, columns: true });
  });
  const fill = (name: string, marks: (row: Record<string, string>) => (number | string)[]) => {
    const rows = sheet.map((row) => [row.item, ...marks(row)]);
    writeFileSync(
      join(cwd, 'rate', name),
      stringify([['Item', 'Style', 'Content', 'Fluency'], ...rows], { delimiter: ';' }),
    );
    return `rate/${name}`;
  };
  const score = (...args: string[]) => run('rate', 'score', '--key', 'rate/s.key.json', ...args);

  test('the sheet is blind, holds equal rewrites once and no formula, and is never overwritten', async () => {
    expect(sheet).toHaveLength(8 + 4 + 8);
    expect(JSON.stringify(sheet)).not.toMatch(/half|odd|references/);
    expect(sheet.filter(({ rewrite }) => rewrite === `'${MARKUP}`)).toHaveLength(8);
    expect((await run(...write)).code).toBe(2);
    expect(readdirSync(join(cwd, 'rate')).sort()).toEqual(['s.csv', 's.key.json']);
  });

  test('filled sheets give means and the success rate', async () => {
    const kind = fill('kind.csv', ({ source, rewrite }) =>
      rewrite.includes('img') ? ['', '', ''] : [source === rewrite ? 1 : 5, 4, 5],
    );
    const harsh = fill('harsh.csv', () => [3, 4, 4]);
    const { stdout, stderr } = await score(kind, harsh, '--json');
    expect(JSON.parse(stdout).systems).toMatchObject([
      { name: 'half', items: 8, ratings: 16, style: 3, content: 4, fluency: 4.5, success: 25 },
      { name: '<i>odd', ratings: 8, success: 0, successInterval: [expect.closeTo(0), expect.closeTo(32.4, 1)] },
      { name: 'references', style: 4, success: 50 },
    ]);
    expect(stderr).toContain('leaves 8 of 20 items unrated');
  });

  test('a mark out of range is refused with its line', async () => {
    const { code, stderr } = await score(fill('wrong.csv', () => [4, 6, 4]));
    expect([code, stderr]).toEqual([2, expect.stringContaining('line 2: content is "6"')]);
  });
});

test('tst nearest gives the closest training text of a style', async () => {
  const { stdout } = await run('nearest', 'corpus', 'The tea is grim!', '--style', 'bad', '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    nearest: 'the tea is grim .',
    style: 'bad',
    distance: expect.closeTo(1 / 3),
  });
});
