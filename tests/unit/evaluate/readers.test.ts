import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readRatings } from '../../../train/evaluate/rating/ratings.js';
import { collectOutputs, folderSystem } from '../../../train/evaluate/systems.js';
import { tempFolder } from '../../support/cli.js';

describe('a file of outputs', () => {
  const split = [['a', 'b', 'c'], ['d']];
  const corpus = {
    styles: ['bad', 'good'],
    texts: { train: split, dev: split, test: split },
    references: { dev: [[], []], test: [[], []] },
    hash: '',
  };
  const read = async (content: string | Uint8Array, options = {}) => {
    const system = folderSystem(corpus, tempFolder({ 'test.bad': content }), 'system', options);
    return (await collectOutputs(corpus, system, { split: 'test' })).rewrites[0].outputs;
  };
  const TEXT = 'le café\n\nis good\n';

  test.each([
    ['Windows line breaks and a mark', `\ufeff${TEXT.replaceAll('\n', '\r\n')}`],
    ['no last line break', TEXT.trimEnd()],
    ['decomposed accents and odd spaces', 'le cafe\u0301 \n \nis\u00a0 good\n'],
    ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
    ['Windows-1252', Buffer.from(TEXT, 'latin1')],
  ])('is read with %s', async (_, content) => {
    expect(await read(content)).toEqual(['le café', '', 'is good']);
  });

  test("is in the corpus's encoding, unless it is UTF-8", async () => {
    for (const content of [Uint8Array.of(0xe4, 0xe0, 10, 10, 10), 'да\n\n\n']) {
      expect(await read(content, { encoding: 'windows-1251' })).toEqual(['да', '', '']);
    }
  });

  test.each([
    ['', /has 0 lines, but .* has 3\. Give one line/],
    [`${TEXT}more\n`, /has 4 lines, but .* has 3\. Give one line/],
    [`${TEXT}\n \n`, /has 5 lines, but .* has 3\. .* remove the blank lines/],
  ])('is refused as %j', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });
});

describe('a filled sheet', () => {
  const key = { systems: ['a'], items: { 'r1-1': ['a'], 'r1-2': ['a'] } };
  const read = (text: string) => readRatings(join(tempFolder({ 's.csv': text }), 's.csv'), key);
  const HEADER = 'item,style,content,fluency\n';

  test.each([
    `${HEADER}r1-1,5,4,3\nr1-2,,,\n`,
    `${HEADER}R1-1 ,５,4.0,3E+00\n`,
    'My ratings\n\nFluency;Notes;Item;Style;Content\r\n3,0;fine;r1-1;5;4\r\n',
  ])('is read from %j', async (text) => {
    expect(await read(text)).toEqual({ ratings: [{ item: 'r1-1', style: 5, content: 4, fluency: 3 }], unrated: 1 });
  });

  test.each([
    [`${HEADER}r1-1,5,4.5,3\n`, /line 2: content is "4.5"/],
    [`${HEADER}r1-1,5,4,\n`, /line 2: fluency is empty/],
    [`${HEADER}r1-1,5,4,3\nr1-1,5,4,3\n`, /line 3: item r1-1 is rated twice/],
    [`${HEADER}r1-1,5,4,3\nTotal,5,4,3\n`, /line 3: the key has no item "Total"/],
    [`${HEADER}r1-1,,,\n`, /holds no ratings/],
    ['item,style,content\nr1-1,5,4\n', /no column "fluency"/],
  ])('is refused as %j', async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});
