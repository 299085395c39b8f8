import { createHash } from 'node:crypto';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';

const [TEST, DEV, REWRITES] = [600, 400, 3];

const asLines = (texts: string[]): string => texts.map((text) => `${text}\n`).join('');

/** ParaDetox's table (a toxic sentence, then its rewrites) as a corpus. Rows are ordered by the SHA-1 of the toxic side. */
export function splitDetox(table: Buffer): Record<string, string> {
  const rows = parse(table, {
    delimiter: '\t',
    from: 2,
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
  })
    .map((cells) => cells.map((cell) => cell.replace(/\s+/g, ' ').trim()))
    .map(([toxic, ...rewrites]) => ({
      toxic,
      rewrites: rewrites.filter(Boolean),
      key: createHash('sha1').update(toxic).digest('hex'),
    }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));

  const train = rows.slice(TEST + DEV);
  const pairs = train.flatMap(({ toxic, rewrites }) => rewrites.map((neutral) => [toxic, neutral]));
  const files: Record<string, string> = {
    'train.toxic': asLines(train.map(({ toxic }) => toxic)),
    'train.neutral': asLines([...new Set(pairs.map(([, neutral]) => neutral))]),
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
