import { TstError } from '../../runtime/src/errors.js';
import type { TransferResult } from '../../runtime/src/types.js';
import { streamLines } from '../../train/data/lines.js';
import type { TableOptions } from '../../train/data/options.js';
import type { Row } from '../../train/data/row.js';
import { fileSource, type Source } from '../../train/data/source.js';

/** Some texts, and how their results are written out. */
export interface Batch {
  texts: string[];
  format(results: TransferResult[]): string;
}

export interface InputOptions extends TableOptions {
  input?: string;
  column?: string;
  json?: boolean;
  alternatives?: number;
}

const TABLE = /\.(csv|tsv|jsonl|ndjson)(\.gz)?$/i;

const asJson = (results: TransferResult[]): string => results.map((result) => `${JSON.stringify(result)}\n`).join('');

const asLines = (results: TransferResult[]): string =>
  results.map((result) => `${(result.alternatives ?? [result]).map(({ text }) => text).join('\t')}\n`).join('');

async function* lineBatches(
  lines: Iterable<string[]> | AsyncIterable<string[]>,
  { json }: InputOptions,
): AsyncGenerator<Batch> {
  for await (const texts of lines) yield { texts, format: json ? asJson : asLines };
}

async function* tableBatches(source: Source, options: InputOptions): AsyncGenerator<Batch> {
  const { candidates, findColumn, isNumber } = await import('../../train/data/columns.js');
  const { openTable } = await import('../../train/data/table.js');
  const { column: given, json, header = true } = options;
  const table = await openTable(
    source,
    (cells) => !isNumber(given) && candidates(cells, 'text', given).length > 0,
    options,
  );
  try {
    const column = findColumn(table, 'text', given, '--column');
    const batch = (rows: Row[]): Batch => {
      const texts = rows.map((row) => row.cells[column] ?? '');
      const asRows = (results: TransferResult[]): string =>
        results
          .map(({ text }, index) => table.format(rows[index], column, text === texts[index] ? undefined : text))
          .join('');
      return { texts, format: json ? asJson : asRows };
    };
    const opening = table.title + (table.header && header ? table.format(table.header, column) : '');
    if (!json) yield { texts: [], format: () => opening };
    if (table.header && !header) yield batch([table.header]);
    for await (const rows of table.rows) yield batch(rows);
  } finally {
    await table.close();
  }
}

/** The texts to rewrite, in batches of what has arrived: from the arguments, a file or standard input. */
export function readInput(texts: string[], options: InputOptions): AsyncIterable<Batch> {
  const { input, column } = options;
  if (texts.length > 0) {
    if ((input ?? column) !== undefined)
      throw new TstError('Give texts as arguments, or --input and --column, but not both.');
    return lineBatches([texts], options);
  }
  const source =
    input === undefined || input === '-'
      ? { name: 'standard input', bytes: process.stdin }
      : fileSource(input, Infinity);
  if (column === undefined && !TABLE.test(source.name)) return lineBatches(streamLines(source, options), options);
  if (options.alternatives !== undefined && !options.json)
    throw new TstError('A cell holds one rewrite. Add --json to get --alternatives for a table.');
  if (options.header === false && !/^\d+$/.test(column ?? ''))
    throw new TstError('With --no-header, give --column a number.');
  return tableBatches(source, options);
}
