import { CsvError, Parser, type Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { TstError } from '../../runtime/src/errors.js';
import { LIMITS } from './limits.js';
import type { TableOptions } from './options.js';
import { isBlank, isFilled, type HeaderTest, type Row, type Table } from './row.js';
import { countBreaks, LINE_BREAK } from './text.js';
import { counted, place, quoted } from './wording.js';

/** How many rows are looked at to find the delimiter and the header. */
const SAMPLE_ROWS = 100;

const ROW_LIMIT = `within the limit of ${LIMITS.line / 2 ** 20} MB for one row`;

const FORMULA = /^[=+@-]/;

interface Dialect {
  delimiter: string;
  quote: '"' | false;
  ltrim: boolean;
}

interface Guess {
  dialect: Dialect;
  rows: Row[];
  header?: Row;
  score: number;
}

const strict = (dialect: Dialect): Options => ({
  ...dialect,
  bom: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
});

function isWellQuoted(text: string, dialect: Dialect): boolean {
  try {
    parse(text, { ...strict(dialect), trim: dialect.delimiter !== '\t' });
    return true;
  } catch {
    return false;
  }
}

function unclosedQuote(name: string, line: number, within = 'where the cell ends'): TstError {
  return new TstError(
    `${place(name, line)}: a cell opens with a quotation mark that is not closed ${within}. ` +
      'Double the marks inside quoted cells, or add --literal-quotes if no cell is quoted.',
  );
}

/** Numbers records by the line that they start on. A quoted cell may span several. */
function numbering(): { next: number; row(cells: string[]): Row } {
  return {
    next: 1,
    row(cells) {
      const line = this.next++;
      for (const cell of cells) this.next += countBreaks(cell);
      return { line, cells };
    },
  };
}

function commonest(values: number[]): number {
  const count = (value: number): number => values.filter((other) => other === value).length;
  return [...new Set(values)].sort((a, b) => count(b) - count(a) || b - a)[0];
}

function guess(sample: string, dialect: Dialect, isHeader: HeaderTest, options: TableOptions): Guess {
  const lines = numbering();
  const records = parse(sample, {
    ...strict(dialect),
    relax_quotes: true,
    skip_records_with_error: true,
    to: 10 * SAMPLE_ROWS,
  });
  const rows = records.map((cells) => lines.row(cells));
  const filled = rows.filter((row) => !isBlank(row)).slice(0, SAMPLE_ROWS);
  if (filled.length === 0) return { dialect, rows, score: -1 };
  const width = commonest(filled.map((row) => row.cells.length));
  const used = (row: Row): number => row.cells.filter(isFilled).length;
  // A title fills fewer cells than the rows below it, even where a spreadsheet pads it with delimiters.
  const isWide = (row: Row): boolean =>
    row.cells.length >= width && used(row) >= Math.min(2, commonest(filled.map(used)));
  const firstWide = filled.find(isWide) ?? filled[0];
  const matching = filled.filter((row) => isHeader(row.cells));
  // Below a full row, a usual name that recurs in unlike rows is a value, as "comment" is in a column of kinds.
  const isValue = matching[0]?.line > firstWide.line && new Set(matching.map((row) => row.cells.join())).size > 2;
  const named = isValue ? [] : matching;
  const header = options.header === false ? filled[0] : (named.find((row) => used(row) > 1) ?? named[0] ?? firstWide);
  const body = filled.filter((row) => row.line >= header.line);
  const regular = body.filter((row) => row.cells.length === header.cells.length).length / body.length;
  return { dialect, rows, header, score: (named.length > 0 ? 2 : 0) + (header.cells.length > 1 ? regular : 0) };
}

function bestGuess(name: string, sample: string, isHeader: HeaderTest, options: TableOptions): Guess {
  const usual = /\.(tsv|tab)(\.gz)?$/i.test(name) ? '\t' : ',';
  const quote = options.literalQuotes ? false : '"';
  const delimiters = options.delimiter ? [options.delimiter] : [...new Set([usual, '\t', ',', ';', '|'])];
  const best = delimiters
    .map((delimiter) => guess(sample, { delimiter, quote, ltrim: false }, isHeader, options))
    .sort((a, b) => b.score - a.score)[0];
  const { dialect, header } = best;
  if (!header || header.cells.length < 2) return best;
  if (dialect.delimiter !== '\t') {
    const spaced = header.cells.slice(1).every((cell) => cell.startsWith(' '));
    return spaced ? guess(sample, { ...dialect, ltrim: true }, isHeader, options) : best;
  }
  // Tab-separated dumps often quote nothing, and then a text that opens with a quotation mark is just text.
  const lines = sample
    .split(LINE_BREAK)
    .slice(header.line - 1)
    .filter(isFilled);
  const literal =
    lines.every((line) => line.split('\t').length === header.cells.length) && !isWellQuoted(lines.join('\n'), dialect);
  return literal ? guess(sample, { ...dialect, quote: false }, isHeader, options) : best;
}

async function* parseRows(
  name: string,
  blocks: AsyncIterable<string>,
  dialect: Dialect,
  header: Row,
): AsyncGenerator<Row[]> {
  const lines = numbering();
  let rows: Row[] = [];
  const take = ({ record, raw }: { record: string[]; raw: string }): null => {
    const row = lines.row(record);
    // Leniency within a line is harmless. Across lines, a stray quotation mark would swallow other rows.
    if (lines.next > row.line + 1 && !isWellQuoted(raw, dialect)) throw unclosedQuote(name, row.line);
    if (row.line <= header.line) return null;
    if (record.length > header.cells.length && record.slice(header.cells.length).some(isFilled)) {
      throw new TstError(
        `${place(name, row.line)}: ${counted(record.length, 'cell')} where line ${header.line} has ${header.cells.length}. ` +
          `Put a text that holds ${quoted(dialect.delimiter)} in quotation marks, or give the right --delimiter.`,
      );
    }
    rows.push(row);
    return null;
  };
  const parser = new Parser({
    ...strict(dialect),
    relax_quotes: true,
    max_record_size: LIMITS.line,
    raw: true,
    // The library's types leave out the shape that `raw` gives a record.
    on_record: take as unknown as Options['on_record'],
  });
  // Failures arrive through the callbacks.
  parser.on('error', () => {}).resume();
  const feed = (block?: string): Promise<Error | null | undefined> =>
    new Promise((resolve) => (block === undefined ? parser.end(resolve as () => void) : parser.write(block, resolve)));
  async function* parsed(block?: string): AsyncGenerator<Row[]> {
    const failure = await feed(block);
    if (failure instanceof CsvError) {
      const within = failure.code === 'CSV_MAX_RECORD_SIZE' ? ROW_LIMIT : undefined;
      throw unclosedQuote(name, lines.next, within);
    }
    if (failure) throw failure;
    if (rows.length > 0) yield rows;
    rows = [];
  }
  for await (const block of blocks) yield* parsed(block);
  yield* parsed();
}

/** A delimited table. `sample` is the start of `blocks`. */
export function openCsv(
  name: string,
  sample: string,
  blocks: AsyncIterable<string>,
  isHeader: HeaderTest,
  options: TableOptions,
): Table {
  const { dialect, rows, header } = bestGuess(name, sample, isHeader, options);
  if (!header) throw new TstError(`${name} has no rows. Give a table with a header and one text to a row.`);
  if (rows.some((row) => row.line < header.line && !isBlank(row)))
    options.onNote?.(`${place(name, header.line)} was taken for the header, and the text above it for a title.`);
  const lineBreak = sample.match(LINE_BREAK)?.[0] === '\r\n' ? '\r\n' : '\n';
  const write = (cells: string[]): string =>
    dialect.quote
      ? stringify([cells], { delimiter: dialect.delimiter, record_delimiter: lineBreak, quoted_match: /[\r\n]/ })
      : cells.join(dialect.delimiter) + lineBreak;
  const above = sample.split(LINE_BREAK, header.line - 1).map((line) => line.replace(/^\ufeff/, '') + lineBreak);
  return {
    name,
    columns: header.cells.map((cell) => cell.trim()),
    header,
    sample: rows.filter((row) => row.line > header.line),
    rows: parseRows(name, blocks, dialect, header),
    // Excel reads a file as UTF-8 only if it has the mark.
    title: (sample.startsWith('\ufeff') ? '\ufeff' : '') + above.join(''),
    format({ cells }, column, cell) {
      if (cell === undefined) return write(cells);
      // An edit must not turn text into a spreadsheet's formula.
      return write(cells.with(column, FORMULA.test(cell) && !FORMULA.test(cells[column]) ? `'${cell}` : cell));
    },
  };
}
