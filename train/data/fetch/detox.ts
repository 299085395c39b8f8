import { createHash } from 'node:crypto';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';

const [TEST, DEV, REWRITES] = [600, 400, 3];

const asLines = (texts: string[]): string => texts.map((text) => `${text}\n`).join('');

function bySha1<T>(items: T[], text: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, key: createHash('sha1').update(text(item)).digest('hex') }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ item }) => item);
}

/** ParaDetox's table (a toxic sentence, then its rewrites) as a corpus. Rows are ordered by the SHA-1 of the toxic side. */
export function splitDetox(table: Buffer): Record<string, string> {
  const published = parse(table, {
    delimiter: '\t',
    from: 2,
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
  })
    .map((cells) => cells.map((cell) => cell.replace(/\s+/g, ' ').trim()))
    .map(([toxic, ...rewrites]) => ({ toxic, rewrites: rewrites.filter(Boolean) }));
  const rows = bySha1(published, ({ toxic }) => toxic);

  const train = rows.slice(TEST + DEV);
  const pairs = train.flatMap(({ toxic, rewrites }) => rewrites.map((neutral) => [toxic, neutral]));
  const files: Record<string, string> = {
    'train.toxic': asLines(train.map(({ toxic }) => toxic)),
    // In an order of their own, so that the training files keep no trace of the alignment.
    'train.neutral': asLines(bySha1([...new Set(pairs.map(([, neutral]) => neutral))], (text) => text)),
    'pairs.tsv': stringify([['toxic', 'neutral'], ...pairs], { delimiter: '\t' }),
  };
  for (const [split, part] of Object.entries({ test: rows.slice(0, TEST), dev: rows.slice(TEST, TEST + DEV) })) {
    const rewrite = (k: number): string => asLines(part.map(({ rewrites }) => rewrites[k] ?? ''));
    files[`${split}.toxic`] = asLines(part.map(({ toxic }) => toxic));
    files[`${split}.neutral`] = rewrite(0);
    for (let k = 0; k < REWRITES; k++) files[`references/${split}.toxic.${k}`] = rewrite(k);
  }
  return files;
}
