// Puts the seeds of each point together.
import type { Evaluation, Row } from '../../train/evaluate/evaluate.js';
import type { Table } from '../../train/evaluate/table.js';

export interface Scored {
  point: string;
  /** What the trial's rows are called, before any words on their decoding. */
  name: string;
  seed: number;
  evaluation: Evaluation;
}

export interface Spread {
  mean: number;
  /** The sample standard deviation. Null for a single value. */
  deviation: number | null;
  values: number[];
}

const TITLES = {
  accuracy: 'Accuracy',
  fastTextAccuracy: 'fastText',
  bleu: 'BLEU',
  selfBleu: 'Self-BLEU',
  geometricMean: 'G-mean',
  unchanged: 'Unchanged',
  perplexity: 'PPL',
  reversePerplexity: 'Reverse PPL',
};
type Metric = keyof typeof TITLES;
const METRICS = Object.keys(TITLES) as Metric[];

export interface SweepRow extends Partial<Record<Metric, Spread>> {
  name: string;
  /** Empty for a copy row. */
  seeds: number[];
}

export function spread(values: number[]): Spread {
  const sum = (terms: number[]): number => terms.reduce((total, term) => total + term, 0);
  const mean = sum(values) / values.length;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  return { mean, deviation: values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : null, values };
}

function sweepRow(name: string, seeds: number[], rows: Row[]): SweepRow {
  const measured = METRICS.filter((metric) => rows.every((row) => typeof row[metric] === 'number'));
  return {
    name,
    seeds,
    ...Object.fromEntries(measured.map((metric) => [metric, spread(rows.map((row) => row[metric]!))])),
  };
}

/** The copy rows, then a row for each point and decoding. */
export function sweepRows(copies: Row[], scored: Scored[]): SweepRow[] {
  const groups = new Map<string, { name: string; seeds: number[]; rows: Row[] }>();
  for (const { point, name, seed, evaluation } of scored) {
    for (const [index, row] of evaluation.results.rows.filter(({ copy }) => !copy).entries()) {
      const key = `${index} ${point}`;
      const group = groups.get(key) ?? { name: point + row.name.slice(name.length), seeds: [], rows: [] };
      group.seeds.push(seed);
      group.rows.push(row);
      groups.set(key, group);
    }
  }
  return [
    ...copies.map((row) => sweepRow(row.name, [], [row])),
    ...[...groups.values()].map(({ name, seeds, rows }) => sweepRow(name, seeds, rows)),
  ];
}

export const SPREAD_NOTE = 'Each figure is the mean over the seeds ± their sample standard deviation.';

export function sweepTable(rows: SweepRow[]): Table {
  const shown = METRICS.filter((metric) => rows.some((row) => row[metric]));
  const cell = (value: Spread | undefined, digits: number): string =>
    value ? value.mean.toFixed(digits) + (value.deviation === null ? '' : ` ±${value.deviation.toFixed(digits)}`) : '–';
  return {
    header: ['System', 'Seeds', ...shown.map((metric) => TITLES[metric])],
    rows: rows.map((row) => [
      row.name,
      String(row.seeds.length || '–'),
      ...shown.map((metric) => cell(row[metric], /bleu/i.test(metric) ? 2 : 1)),
    ]),
  };
}
