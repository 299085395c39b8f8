import { openCsv } from './csv.js';
import { isJsonLines, openJsonLines } from './jsonl.js';
import type { TableOptions } from './options.js';
import type { HeaderTest, Row, Table } from './row.js';
import { isBlank } from './row.js';
import { fileSource, peek, type Source } from './source.js';
import { textBlocks } from './text.js';

const SAMPLE = 50_000;

/** Opens a CSV, TSV or JSON Lines table, which its content tells apart. Read its rows to the end, or close it. */
export async function openTable(
  source: Source,
  isHeader: HeaderTest,
  options: TableOptions = {},
): Promise<Table & { close(): Promise<unknown> }> {
  const { head, all, close } = await peek(textBlocks(source, options), (blocks) => {
    const text = blocks.join('');
    return text.length >= SAMPLE || isJsonLines(text, source.name);
  });
  try {
    const sample = head.join('');
    const json = isJsonLines(sample, source.name);
    return {
      ...(json ? openJsonLines(source.name, sample, all) : openCsv(source.name, sample, all, isHeader, options)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A whole table, without its title and blank rows. Every row has a cell for each column. */
export async function readTable(
  path: string,
  options?: TableOptions,
  isHeader: HeaderTest = () => false,
): Promise<{ columns: string[]; rows: Row[] }> {
  const table = await openTable(fileSource(path), isHeader, options);
  const rows: Row[] = [];
  for await (const batch of table.rows) {
    for (const row of batch) {
      if (!isBlank(row))
        rows.push({ line: row.line, cells: table.columns.map((_, column) => row.cells[column] ?? '') });
    }
  }
  return { columns: table.columns, rows };
}
