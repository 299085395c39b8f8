import { TstError } from '../../runtime/src/errors.js';
import type { Table } from './row.js';
import { tidy } from './text.js';
import { listed, place, quoted } from './wording.js';

/** A column's usual names, the surer ones first. Two of one rank in a table are ambiguous. */
const USUAL = {
  text: [
    ['text'],
    ['texts', 'sentence', 'sentences', 'review text', 'comment text', 'tweet text', 'full text', 'utterance'],
    ['review', 'comment', 'content', 'body', 'message', 'tweet', 'phrase', 'post', 'document'],
  ],
  style: [
    ['style'],
    ['label text', 'label name'],
    ['label', 'labels', 'class', 'sentiment', 'polarity', 'tone', 'register', 'formality'],
    ['category', 'topic', 'target'],
  ],
  split: [['split', 'partition']],
  tags: [],
};

export type Role = keyof typeof USUAL;

/** "Review_Text", "reviewText" and " review text" are one name. */
export const columnKey = (name: string): string =>
  tidy(name)
    .toLowerCase()
    .replace(/[\s_-]/g, '');

export const isNumber = (given?: string): boolean => /^\d+$/.test(given ?? '');

/** The places of the columns that could have this role. `given` is a name, or a number from 1. */
export function candidates(columns: string[], role: Role, given?: string): number[] {
  if (isNumber(given)) return columns[Number(given) - 1] === undefined ? [] : [Number(given) - 1];
  const where = (test: (name: string) => boolean): number[] =>
    columns.flatMap((name, index) => (test(name) ? [index] : []));
  const exact = where((name) => name === given);
  if (exact.length > 0) return exact;
  const ranks: string[][] = given === undefined ? USUAL[role] : [[given]];
  const found = ranks.map((names) => where((name) => names.some((usual) => columnKey(usual) === columnKey(name))));
  return found.find((places) => places.length > 0) ?? [];
}

/** The place of the column with this role. `flag` is the option that names it. */
export function findColumn(table: Table, role: Role, given: string | undefined, flag = `--${role}-column`): number {
  const found = candidates(table.columns, role, given);
  if (found.length === 1) return found[0];
  const cause =
    found.length > 1
      ? `${listed(found.map((index) => table.columns[index]))} could each be the ${role} column`
      : `there is no ${given === undefined ? `${role} column` : `column ${quoted(given)}`} among ${listed(table.columns)}`;
  throw new TstError(`${place(table.name, table.header?.line ?? 1)}: ${cause}. Give its name or number with ${flag}.`);
}
