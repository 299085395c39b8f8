import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { CATALOGUE } from '../../../train/data/fetch/catalogue.js';
import { splitDetox } from '../../../train/data/fetch/detox.js';
import { blobId, fetchCorpus } from '../../../train/data/fetch/fetch.js';
import { loadCorpus } from '../../../train/data/load.js';
import { tempFolder } from '../../support/cli.js';
import { refused } from '../../support/corpora.js';
import { serveFiles } from '../../support/file-server.js';
import { asLines } from '../../support/saved-as.js';

const DETOX = asLines([
  'toxic\tneutral1\tneutral2\tneutral3',
  ...Array.from({ length: 1010 }, (_, row) => ` rude  ${row}\tkind ${row}\t${row % 2 ? '"so ""kind"""' : ''}\t`),
]);

describe('fetching a corpus', () => {
  let server, parent, folder, said;
  beforeEach(async () => {
    [server, parent, said] = [await serveFiles(), tempFolder(), []];
    folder = join(parent, 'corpus');
  });
  afterEach(() => server.close());

  /** The catalogue's entry, with made-up files on the server and their hashes pinned. */
  function standIn(name) {
    const downloads = CATALOGUE[name].downloads.map((download) => {
      const file = download.path.split('/').at(-1);
      const content = name === 'detox' ? DETOX : file.includes('direct') ? `source\t1\t${file}\n` : `${file}\n`;
      server.routes[`/${download.path}`] = content;
      return { ...download, blob: blobId(Buffer.from(content)) };
    });
    return { ...CATALOGUE[name], downloads };
  }
  const fetch = (corpus) => fetchCorpus(corpus, folder, `${server.url}/`, (line) => said.push(line));
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  const cutShort = (response) =>
    response.writeHead(200, { 'content-length': 99 }).write('par', () => response.destroy());

  it('hashes as git hash-object does', () => {
    expect(blobId(Buffer.from('hello\n'))).toBe('ce013625030ba8dba906f756967f9e9ca394464a');
  });

  it('lays yelp out with its references and outputs, and shows the terms first', async () => {
    await fetch(standIn('yelp'));
    const { styles, texts, references } = await loadCorpus(folder);
    expect(styles).toEqual(['negative', 'positive']);
    expect(texts.train).toEqual([['sentiment.train.0'], ['sentiment.train.1']]);
    expect(references.test[1]).toEqual([['reference0.1', 'reference1.1', 'reference2.1', 'reference3.1']]);
    expect(read('outputs/dualrl/test.negative')).toBe('test.0.tsf\n');
    expect(read('outputs/dirr/test.positive')).toBe('yelp.direct.1.txt\n');
    expect(said[0]).toMatch(/CC BY-SA 4.0[^]*belong to Yelp/);
    expect(read('TERMS.md')).toBe(said[0]);
  });

  it.each([
    ['yelp-shen', ['negative', 'positive'], 1],
    ['detox', ['neutral', 'toxic'], 600],
  ])('makes a corpus of %s', async (name, styles, tests) => {
    await fetch(standIn(name));
    expect(await loadCorpus(folder)).toMatchObject({ styles, texts: { test: [{ length: tests }, { length: tests }] } });
  });

  it('asks again after a failure that may pass', async () => {
    const corpus = standIn('detox');
    const answers = [cutShort, (response) => response.writeHead(503).end(), (response) => response.end(DETOX)];
    server.routes[`/${corpus.downloads[0].path}`] = (response) => answers.shift()(response);
    await fetch(corpus);
    expect(read('dev.toxic').split('\n')).toHaveLength(401);
  });

  it.each([
    ['changed', 'other text\n', /is not the pinned file/],
    ['missing', undefined, /answered HTTP 404/],
    ['cut short', cutShort, /Cannot download/],
  ])('leaves nothing when the last file is %s', async (_, route, message) => {
    const corpus = standIn('yelp-shen');
    server.routes[`/${corpus.downloads.at(-1).path}`] = route;
    await refused(fetch(corpus), message);
    expect(readdirSync(parent)).toEqual([]);
  });

  it('does not touch a folder that holds files', async () => {
    folder = tempFolder({ mine: 'keep' });
    await refused(fetch(standIn('detox')), /already exists/);
    expect([readdirSync(folder), server.requests]).toEqual([['mine'], []]);
  });
});

it('splits detox by the SHA-1 of the toxic sentence: 600 for test, then 400 for dev', () => {
  const sha1 = (text) => createHash('sha1').update(text).digest('hex');
  const sorted = (texts) => texts.toSorted((a, b) => (sha1(a) < sha1(b) ? -1 : 1));
  const toxic = sorted(Array.from({ length: 1010 }, (_, row) => `rude ${row}`));
  const first = (text) => text.replace('rude', 'kind');
  const second = (text) => (/[13579]$/.test(text) ? 'so "kind"' : '');
  expect(splitDetox(Buffer.from(DETOX))).toMatchObject({
    'test.toxic': asLines(toxic.slice(0, 600)),
    'dev.toxic': asLines(toxic.slice(600, 1000)),
    'train.toxic': asLines(toxic.slice(1000)),
    'train.neutral': asLines(sorted([...toxic.slice(1000).map(first), 'so "kind"'])),
    'test.neutral': asLines(toxic.slice(0, 600).map(first)),
    'references/dev.toxic.1': asLines(toxic.slice(600, 1000).map(second)),
    'references/dev.toxic.2': '\n'.repeat(400),
    'pairs.tsv': expect.stringContaining(`toxic\tneutral\n${toxic[1000]}\t${first(toxic[1000])}\n`),
  });
});
