import { TstError } from '../../runtime/src/errors.js';
import type { TableOptions } from './options.js';
import { labelKey } from './styles.js';
import { readTable } from './table.js';
import { tidy } from './text.js';
import { listed } from './wording.js';

export interface Pair {
  /** Places in the corpus's styles. */
  from: number;
  to: number;
  source: string;
  target: string;
}

/** Aligned rewrites, from a table whose columns are named for styles. The first such column is rewritten as each later one. */
export async function readPairs(file: string, styles: readonly string[], options?: TableOptions): Promise<Pair[]> {
  const keys = styles.map(labelKey);
  const styleColumns = (names: string[]): { column: number; style: number }[] =>
    names.map((name, column) => ({ column, style: keys.indexOf(labelKey(name)) })).filter(({ style }) => style >= 0);
  const { columns, rows } = await readTable(file, options, (cells) => styleColumns(cells).length > 1);
  const [first, ...later] = styleColumns(columns);
  const targets = later.filter(({ style }) => style !== first.style);
  if (targets.length === 0) {
    throw new TstError(
      `${file} has the columns ${listed(columns)}. Name two of them for the corpus's styles (${listed(styles)}), the source first.`,
    );
  }
  const pairs = rows
    .flatMap(({ cells }) =>
      targets.map(({ column, style }) => ({
        from: first.style,
        to: style,
        source: tidy(cells[first.column]),
        target: tidy(cells[column]),
      })),
    )
    .filter(({ source, target }) => source && target);
  if (pairs.length === 0) throw new TstError(`${file} has no row with both a text and its rewrite. Check the file.`);
  return pairs;
}
