import { TstError } from '../../runtime/src/errors.js';
import type { Collector } from './collector.js';
import { candidates, columnKey, findColumn, isNumber } from './columns.js';
import { splitNamed } from './corpus.js';
import type { TableFile } from './layout.js';
import type { CorpusOptions } from './options.js';
import { isBlank, type Row, type Table } from './row.js';
import { fileSource } from './source.js';
import { labelKey } from './styles.js';
import { openTable } from './table.js';
import { tidy } from './text.js';
import { place, quoted } from './wording.js';

/** Yahoo Answers' classes, from 1. */
const YAHOO_TOPICS = 'society science health education computers sports business entertainment family politics'.split(
  ' ',
);
/** The two that the CAE paper transfers between. */
const YAHOO_DEFAULT = ['8', '10'];

/** Yahoo's topic CSV has no header. Its columns are the class, the question, its details and the best answer. */
function isYahoo({ header, sample }: Table): boolean {
  const fits = ({ cells }: Row): boolean => cells.length === 4 && /^([1-9]|10)$/.test(cells[0]);
  return header !== undefined && fits(header) && sample.every((row) => isBlank(row) || fits(row));
}

interface Plan {
  text: number;
  style: number;
  split?: number;
  tags?: number;
  yahoo: boolean;
  /** Whether what was taken for the header is the first row of data. */
  headless: boolean;
}

function plan(table: Table, options: CorpusOptions): Plan {
  const yahoo = options.styleColumn === undefined && isYahoo(table);
  const { textColumn = yahoo ? '2' : undefined, styleColumn = yahoo ? '1' : undefined } = options;
  const text = findColumn(table, 'text', textColumn);
  const style = findColumn(table, 'style', styleColumn);
  if (text === style)
    throw new TstError(`${table.name}: the text and the style are one column. Check --text-column and --style-column.`);
  const { header, sample, columns } = table;
  // Columns given by number may have no header. A header's label is one that no other row has.
  const named = candidates(columns, 'text').includes(text) || candidates(columns, 'style').includes(style);
  const recurs = sample.some((row) => labelKey(row.cells[style] ?? '') === labelKey(columns[style]));
  const headless =
    header !== undefined && (yahoo || (isNumber(textColumn) && isNumber(styleColumn) && !named && recurs));
  const hasSplit = options.splitColumn !== undefined || (!headless && candidates(columns, 'split').length > 0);
  const split = hasSplit ? findColumn(table, 'split', options.splitColumn) : undefined;
  const tags = options.tagsColumn === undefined ? undefined : findColumn(table, 'tags', options.tagsColumn);
  return { text, style, split, tags, yahoo, headless };
}

/** Reads a table with a text and a style in each row. */
export async function collectTable(file: TableFile, collector: Collector, options: CorpusOptions): Promise<void> {
  const { textColumn, styleColumn } = options;
  const isHeader = (cells: string[]): boolean =>
    !(isNumber(textColumn) && isNumber(styleColumn)) &&
    candidates(cells, 'text', textColumn).length > 0 &&
    candidates(cells, 'style', styleColumn).length > 0;
  const table = await openTable(fileSource(file.path), isHeader, { ...options, onNote: collector.onNote });
  try {
    const columns = plan(table, options);
    if (columns.yahoo) collector.onNote(`${file.path} was read as Yahoo Answers' topic table.`);
    const [textName, styleName] = [columns.text, columns.style].map((column) => columnKey(table.columns[column]));
    const labels = new Map<string, string>();
    const take = (row: Row): void => {
      const { line, cells } = row;
      const drop = (reason: string): void => collector.drop(reason, file.path, line);
      if (isBlank(row)) return drop('blank');
      const written = cells[columns.style] ?? '';
      const label = labels.get(written) ?? labelKey(written);
      if (labels.size < 1000) labels.set(written, label);
      const cell = cells[columns.text] ?? '';
      if (!label) return drop('no style');
      if (
        !columns.headless &&
        label.length >= styleName.length &&
        columnKey(label) === styleName &&
        columnKey(cell) === textName
      )
        return drop('the header again');
      if (columns.yahoo && !collector.picksStyles && !YAHOO_DEFAULT.includes(label))
        return drop('another topic (see --styles)');
      const text = tidy(columns.yahoo ? cell.replace(/\\n|<br ?\/?>/g, ' ') : cell);
      if (!text) return drop('no text');
      const style = collector.style(
        label,
        () => place(file.path, line),
        columns.yahoo ? YAHOO_TOPICS[Number(label) - 1] : label,
      );
      if (!style) return drop('not in --styles');
      const named = columns.split === undefined ? '' : (cells[columns.split] ?? '').trim();
      const split = named ? splitNamed(named) : (file.split ?? 'train');
      if (!split)
        throw new TstError(
          `${place(file.path, line)}: there is no split ${quoted(named)}. Write train, dev or test, or rename the column.`,
        );
      collector.add(style, split, text);
      if (split === 'train' && columns.tags !== undefined)
        collector.tag(style, cells[columns.tags] ?? '', file.path, line);
    };
    if (columns.headless) take(table.header!);
    else if (table.header && isNumber(textColumn) && isNumber(styleColumn))
      collector.drop('taken for the header', file.path, table.header.line);
    for await (const rows of table.rows) rows.forEach(take);
  } finally {
    await table.close();
  }
}
