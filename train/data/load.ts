import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { TstError } from '../../runtime/src/errors.js';
import { Collector } from './collector.js';
import type { Corpus, Split } from './corpus.js';
import { collectLines } from './from-lines.js';
import { collectTable } from './from-table.js';
import { findLayout, type Layout } from './layout.js';
import type { CorpusOptions } from './options.js';
import { holdOut } from './splits.js';

export type { CorpusOptions };

function contentHash({ styles, texts, references, tags = [] }: Omit<Corpus, 'hash'>): string {
  const hash = createHash('sha256');
  const lists: unknown[][] = [
    styles,
    ...texts.train,
    ...texts.dev,
    ...texts.test,
    ...references.dev,
    ...references.test,
    ...tags,
  ];
  for (const list of lists) {
    hash.update(`${list.length}:`);
    for (let start = 0; start < list.length; start += 256) hash.update(JSON.stringify(list.slice(start, start + 256)));
  }
  return hash.digest('hex');
}

/** Reads a corpus in any of the forms of docs/corpora.md, and makes the splits that it lacks. */
export async function loadCorpus(path: string, options: CorpusOptions = {}): Promise<Corpus> {
  if (!existsSync(path))
    throw new TstError(`There is no corpus at ${path}. Check the path, or get one with tst data fetch.`, 'not-found');
  const layout: Layout = statSync(path).isDirectory() ? findLayout(path) : { tables: [{ path }] };
  const collector = new Collector(path, options.styles);
  if ('tables' in layout) {
    for (const file of layout.tables) await collectTable(file, collector, options);
  } else {
    if (options.textColumn ?? options.styleColumn ?? options.splitColumn ?? options.tagsColumn) {
      throw new TstError(
        `${path} holds files of one text to a line, which have no columns. Leave out the column options, or name a table.`,
      );
    }
    const reading = { encoding: options.encoding, onNote: collector.onNote };
    for (const file of layout.lines) await collectLines(file, layout.hasOutputs, collector, reading);
  }

  const styles = collector.finish();
  const missing = (['dev', 'test'] as const).filter((split) =>
    styles.every((style) => style.texts[split].length === 0),
  );
  if (missing.length > 0) {
    const { seed = 1 } = options;
    const copies = styles.reduce((sum, style) => sum + holdOut(style, missing, seed), 0);
    if (copies > 0) collector.drop('a copy of a held-out text', undefined, 0, copies);
    collector.onNote(`The ${missing.join(' and ')} texts were held out from training, with seed ${seed}.`);
  }

  const texts = (split: Split): string[][] => styles.map((style) => style.texts[split]);
  const references = (split: 'dev' | 'test'): string[][][] =>
    styles.map(({ texts, references }) =>
      references[split].length === 0 ? [] : texts[split].map((_, line) => references[split][line] ?? []),
    );
  const content = {
    styles: styles.map((style) => style.name),
    texts: { train: texts('train'), dev: texts('dev'), test: texts('test') },
    references: { dev: references('dev'), test: references('test') },
    ...(styles[0].tags.length > 0 && { tags: styles.map((style) => style.tags) }),
  };
  return { ...content, hash: contentHash(content), reading: { dropped: collector.dropped, notes: collector.notes } };
}
