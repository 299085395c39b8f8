import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import type { Corpus } from './corpus.js';
import { readLines } from './lines.js';
import type { CorpusOptions } from './options.js';

export type { CorpusOptions };

export async function loadCorpus(path: string, options: CorpusOptions = {}): Promise<Corpus> {
  void options;
  if (!existsSync(path)) throw new TstError(`There is no corpus at ${path}. Check the path.`, 'not-found');
  const styles = readdirSync(path)
    .filter((name) => name.startsWith('train.'))
    .map((name) => name.slice(6))
    .sort();
  const split = (name: string): Promise<string[][]> =>
    Promise.all(
      styles.map((style) => join(path, `${name}.${style}`)).map((file) => (existsSync(file) ? readLines(file) : [])),
    );
  const texts = { train: await split('train'), dev: await split('dev'), test: await split('test') };
  const rewrites = (name: 'dev' | 'test'): Promise<string[][][]> =>
    Promise.all(
      styles.map(async (style, s) => {
        const files: string[][] = [];
        const file = (): string => join(path, 'references', `${name}.${style}.${files.length}`);
        while (existsSync(file())) files.push(await readLines(file()));
        return files.length
          ? texts[name][s].map((_, i) => files.map((lines) => lines[i]).filter((line) => line?.trim()))
          : [];
      }),
    );
  const references = { dev: await rewrites('dev'), test: await rewrites('test') };
  return {
    styles,
    texts,
    references,
    hash: createHash('sha256')
      .update(JSON.stringify([styles, texts]))
      .digest('hex'),
  };
}
