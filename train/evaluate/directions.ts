import { TstError } from '../../runtime/src/errors.js';
import type { Corpus, Split } from '../data/corpus.js';

export interface Direction {
  readonly from: string;
  readonly to: string;
}

/** Which lines of a corpus are rewritten. */
export interface Selection {
  split: 'dev' | 'test';
  /** Only these target styles. */
  to?: string[];
  /** Only the first lines of each style. */
  limit?: number;
}

export function directionName({ from, to }: Direction): string {
  return `${from} → ${to}`;
}

export function directionsKey(directions: Direction[]): string {
  return directions.map(directionName).join(', ');
}

/** The name of a table's copy row, where the table has `sets` different sets of directions. */
export function copyName(key: string, sets: number): string {
  return sets > 1 ? `copy (${key})` : 'copy';
}

export function styleIndex(corpus: Corpus, style: string): number {
  const index = corpus.styles.indexOf(style);
  if (index < 0) throw new TstError(`The corpus has no style "${style}". Use one of: ${corpus.styles.join(', ')}.`);
  return index;
}

export function sourcesOf(corpus: Corpus, split: Split, { from }: Direction): string[] {
  return corpus.texts[split][styleIndex(corpus, from)];
}

/** A reference file does not name its target, so it can only be used where there is one other style. */
export function referencesOf(corpus: Corpus, split: 'dev' | 'test', { from }: Direction): string[][] {
  return corpus.styles.length === 2 ? corpus.references[split][styleIndex(corpus, from)] : [];
}

/** The directions asked for, or else those that have references, or else all. */
export function directionsOf(corpus: Corpus, { split, to }: Selection): Direction[] {
  to?.forEach((style) => styleIndex(corpus, style));
  const all = corpus.styles
    .flatMap((from) => corpus.styles.map((target) => ({ from, to: target })))
    .filter((direction) => direction.from !== direction.to && (to?.includes(direction.to) ?? true))
    .filter((direction) => sourcesOf(corpus, split, direction).length > 0);
  if (all.length === 0) throw new TstError(`The corpus has no ${split} text to rewrite. Choose another --split.`);
  const referenced = all.filter((direction) => referencesOf(corpus, split, direction).length > 0);
  return !to && referenced.length > 0 ? referenced : all;
}
