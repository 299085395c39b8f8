import { TstError } from '../../../runtime/src/errors.js';
import { readLines } from '../../data/lines.js';
import type { TableOptions } from '../../data/options.js';
import { readTable } from '../../data/table.js';
import { place, quoted } from '../../data/wording.js';
import type { Table } from '../table.js';
import { keySchema, SCALES, type Key } from './sheet.js';

type Marks = Record<(typeof SCALES)[number], number>;

export interface Rating extends Marks {
  item: string;
}

export interface SystemRatings extends Marks {
  name: string;
  items: number;
  ratings: number;
  /** The percentage rated 4 or more on all three scales, and its 95% Wilson interval. */
  success: number;
  successInterval: [number, number];
}

const SUCCESS_MARK = 4;

const isNamed = (cell: string, name: string): boolean => cell.trim().toLowerCase() === name;

export async function readKey(path: string): Promise<Key> {
  const text = (await readLines(path)).join('\n');
  try {
    return keySchema.parse(JSON.parse(text));
  } catch {
    throw new TstError(`${path} is not a key. Give the .key.json file that tst rate sheet wrote beside the sheet.`);
  }
}

/** One rater's marks. Rows with no mark at all are counted and left out. */
export async function readRatings(
  path: string,
  key: Key,
  options?: TableOptions,
): Promise<{ ratings: Rating[]; unrated: number }> {
  const { columns, rows } = await readTable(path, options, (cells) => cells.some((cell) => isNamed(cell, 'item')));
  const [itemColumn, ...markColumns] = ['item', ...SCALES].map((name) => {
    const index = columns.findIndex((column) => isNamed(column, name));
    if (index < 0) throw new TstError(`${path} has no column "${name}". Keep the header row that the sheet came with.`);
    return index;
  });
  const ratings = new Map<string, Rating>();
  for (const { line, cells } of rows) {
    const [item, ...marks] = [itemColumn, ...markColumns].map((column) => (cells[column] ?? '').trim());
    if (marks.every((mark) => mark === '')) continue;
    const where = place(path, line);
    const id = item.toLowerCase();
    if (!Object.hasOwn(key.items, id)) {
      throw new TstError(
        `${where}: the key has no item ${quoted(item)}. Remove any row that was added, or give the key that was written with this sheet.`,
      );
    }
    if (ratings.has(id)) throw new TstError(`${where}: item ${item} is rated twice. Give each rater a file.`);
    const [style, content, fluency] = marks.map((mark, index) => {
      const plain = mark.normalize('NFKC');
      if (/^[1-5]([.,]0+)?(e\+?0+)?$/i.test(plain)) return parseInt(plain);
      const found = mark === '' ? 'empty' : quoted(mark);
      throw new TstError(
        `${where}: ${SCALES[index]} is ${found}. Give a whole number from 1 to 5 on all three scales.`,
      );
    });
    ratings.set(id, { item: id, style, content, fluency });
  }
  if (ratings.size === 0) throw new TstError(`${path} holds no ratings. Fill in ${SCALES.join(', ')} from 1 to 5.`);
  return { ratings: [...ratings.values()], unrated: Object.keys(key.items).length - ratings.size };
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function wilson(share: number, count: number): [number, number] {
  const pull = 1.96 ** 2 / count;
  const centre = share + pull / 2;
  const margin = Math.sqrt(pull * (share * (1 - share) + pull / 4));
  return [Math.max(0, (100 * (centre - margin)) / (1 + pull)), Math.min(100, (100 * (centre + margin)) / (1 + pull))];
}

/** Means over an item's raters and then over items, for each system that has a rated item. */
export function scoreRatings(key: Key, ratings: Rating[]): SystemRatings[] {
  const byItem = new Map<string, Rating[]>();
  for (const rating of ratings) byItem.set(rating.item, [...(byItem.get(rating.item) ?? []), rating]);
  return key.systems.flatMap((name) => {
    const items = [...byItem].filter(([item]) => key.items[item].includes(name)).map(([, each]) => each);
    if (items.length === 0) return [];
    const average = (value: (rating: Rating) => number): number => mean(items.map((each) => mean(each.map(value))));
    const success = average((rating) => +SCALES.every((scale) => rating[scale] >= SUCCESS_MARK));
    return {
      name,
      items: items.length,
      ratings: items.flat().length,
      style: average(({ style }) => style),
      content: average(({ content }) => content),
      fluency: average(({ fluency }) => fluency),
      success: 100 * success,
      successInterval: wilson(success, items.length),
    };
  });
}

export function ratingsTable(systems: SystemRatings[]): Table {
  return {
    header: ['System', 'Items', 'Ratings', 'Style', 'Content', 'Fluency', 'Success', '95% interval'],
    rows: systems.map((system) => [
      system.name,
      String(system.items),
      String(system.ratings),
      ...SCALES.map((scale) => system[scale].toFixed(2)),
      `${system.success.toFixed(1)}%`,
      system.successInterval.map((bound) => bound.toFixed(0)).join(' to '),
    ]),
  };
}
