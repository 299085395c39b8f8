import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadCorpus } from '../../train/data/load.js';
import { collectOutputs, folderSystem } from '../../train/evaluate/systems.js';
import { tempFolder, tst } from '../support/cli.js';

const THINGS = 'soup staff room bread wine table music patio salad coffee'.split(' ');

function corpusOf(words) {
  const files = Object.entries(words).flatMap(([style, word]) => [
    [`train.${style}`, THINGS.map((thing) => `the ${thing} was ${word} .\n`).join('')],
    [`dev.${style}`, `our wine was ${word} .\n`],
    [`test.${style}`, `My soup was ${word}!\nNo opinion.\n`],
  ]);
  return tempFolder(Object.fromEntries(files));
}

describe('tst baseline template', () => {
  const corpus = corpusOf({ bad: 'awful', good: 'lovely' });
  const template = (...args) => tst(['baseline', 'template', ...args]);

  it('writes a folder that tst evaluate reads, and replaces it only when told to', async () => {
    const out = join(tempFolder(), 'outputs', 'template');
    expect(await template(corpus, '--out', out)).toMatchObject({ code: 0, stdout: '' });
    expect(readdirSync(out).sort()).toEqual(['dev.bad', 'dev.good', 'test.bad', 'test.good']);
    const loaded = await loadCorpus(corpus);
    const { rewrites } = await collectOutputs(loaded, folderSystem(loaded, out), { split: 'test' });
    expect(rewrites.map(({ outputs }) => outputs)).toEqual([
      ['My soup was lovely!', 'No opinion.'],
      ['My soup was awful!', 'No opinion.'],
    ]);

    expect(await template(corpus, '--out', out)).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
    expect((await template(corpus, '--out', out, '--force', '--threshold', '100')).code).toBe(0);
    expect(readFileSync(join(out, 'dev.bad'), 'utf8')).toBe('our wine was awful .\n');
  });

  it('names both styles in a file when there are more than two', async () => {
    const out = tempFolder();
    await template(
      corpusOf({ bad: 'awful', good: 'lovely', plain: 'okay' }),
      '--out',
      out,
      '--split',
      'dev',
      '--to',
      'plain',
    );
    expect(readdirSync(out).sort()).toEqual(['dev.bad.plain', 'dev.good.plain']);
    expect(readFileSync(join(out, 'dev.good.plain'), 'utf8')).toBe('our wine was okay .\n');
  });

  it.each([
    [['--out', `${corpus}/.`, '--force'], 'is the corpus itself'],
    [['--out', join(corpus, 'dev.bad')], 'Cannot write'],
    [['--out', tempFolder(), '--to', 'happy'], 'Use one of: bad, good'],
    [['--out', tempFolder(), '--split', 'dev,holdout'], 'train,dev,test'],
    [['--out', tempFolder(), '--threshold', '1'], 'above 1'],
  ])('refuses a mistake (%#)', async (args, message) => {
    expect(await template(corpus, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect(readFileSync(join(corpus, 'dev.bad'), 'utf8')).toBe('our wine was awful .\n');
  });
});
