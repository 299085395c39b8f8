import { directionName } from './directions.js';
import type { Results, Row } from './evaluate.js';
import { RESAMPLES, type Metrics, type Scores } from './scores.js';
import { escapeMarkdown, markdownTable, terminalTable, type Table } from './table.js';
import { TOKENISATIONS } from './tokens.js';

/** The results in words and tables, the same for the terminal, Markdown and the HTML report. */
export interface Summary {
  overall: Table;
  /** Empty where there is only one direction. */
  directions: { title: string; table: Table }[];
  notes: string[];
}

const percent = (value: number): string => `${value.toFixed(1)}%`;

function cell(scores: Scores, key: keyof Metrics, digits: number, withInterval: boolean): string {
  const [value, interval] = [scores[key], scores.intervals[key]];
  if (value === null) return '–';
  const margin = withInterval && interval ? ` ±${((interval[1] - interval[0]) / 2).toFixed(1)}` : '';
  return value.toFixed(digits) + margin;
}

function scoreTable(rows: (Scores & Pick<Row, 'name' | 'reversePerplexity'>)[]): Table {
  const referenced = rows.some(({ bleu }) => bleu !== null);
  const columns: [title: string, key: keyof Metrics, digits: number, withInterval: boolean][] = [
    ['Accuracy', 'accuracy', 1, true],
    ['fastText', 'fastTextAccuracy', 1, false],
    ['BLEU', 'bleu', 2, true],
    ['Self-BLEU', 'selfBleu', 2, !referenced],
    ['G-mean', 'geometricMean', 1, true],
    ['Unchanged', 'unchanged', 1, false],
    ['PPL', 'perplexity', 1, true],
  ];
  const shown = columns.filter(([, key]) => key !== 'bleu' || referenced);
  const reverse = rows.some((row) => row.reversePerplexity !== undefined);
  return {
    header: ['System', ...shown.map(([title]) => title), ...(reverse ? ['Reverse PPL'] : [])],
    rows: rows.map((row) => [
      row.name,
      ...shown.map(([, key, digits, withInterval]) => cell(row, key, digits, withInterval)),
      ...(reverse ? [row.reversePerplexity!.toFixed(1)] : []),
    ]),
  };
}

/** One statement where it holds for every row, or else each with the rows that it holds for. */
function byRows(rows: Row[], describe: (row: Row) => string): string {
  const statements = [...new Set(rows.map(describe))];
  if (statements.length === 1) return statements[0];
  const names = (statement: string): string[] =>
    rows.filter((row) => describe(row) === statement).map((row) => row.name);
  return statements.map((statement) => `${statement} [${names(statement).join(', ')}]`).join('; ');
}

function describeReferences({ references }: Row): string {
  if (!references) return 'no references, so G-mean uses self-BLEU';
  const { least, most } = references;
  return `${least === most ? most : `${least} to ${most}`} reference${most === 1 ? '' : 's'} a line`;
}

function notesOn({ split, limit, judges, reverseSplit, rows }: Results): string[] {
  const lines = (row: Row): string => `${row.lines} lines, ${row.directions.map(directionName).join(' and ')}`;
  const { textCnn, fastText, languageModel } = judges;
  return [
    `Split: ${split}${limit === null ? '' : `, at most ${limit} lines of each style`}; ${byRows(rows, lines)}.`,
    `Accuracy: a TextCNN, right on ${percent(textCnn.accuracy)} of the real ${split} text. ` +
      `The fastText-style judge is right on ${percent(fastText.accuracy)}.`,
    `BLEU: ${byRows(rows, describeReferences)}. Self-BLEU is against the source.`,
    `Tokenisation: ${byRows(rows, (row) => TOKENISATIONS[row.tokenisation])}.`,
    `PPL: one-layer ${languageModel.kind.toUpperCase()} language model of the training text.`,
    ...(reverseSplit
      ? [`Reverse PPL: an LSTM language model of each system's rewrites of the ${reverseSplit} split.`]
      : []),
    `±: half of a 95% bootstrap interval (${RESAMPLES} resamples of the lines).`,
  ];
}

export function summarise(results: Results): Summary {
  const parts = results.rows.flatMap(({ name, directions }) => directions.map((scores) => ({ ...scores, name })));
  const titles = [...new Set(parts.map(directionName))];
  return {
    overall: scoreTable(results.rows),
    directions: (titles.length > 1 ? titles : []).map((title) => ({
      title,
      table: scoreTable(parts.filter((part) => directionName(part) === title)),
    })),
    notes: notesOn(results),
  };
}

export function terminalSummary(results: Results): string {
  const { overall, directions, notes } = summarise(results);
  const apart = directions.map(({ title, table }) => `${title}\n${terminalTable(table)}`);
  return [terminalTable(overall), ...apart, notes.join('\n')].join('\n\n');
}

export function markdownSummary(results: Results): string {
  const { overall, directions, notes } = summarise(results);
  const apart = directions.map(({ title, table }) => `**${escapeMarkdown(title)}**\n\n${markdownTable(table)}`);
  return [markdownTable(overall), notes.map((note) => `- ${escapeMarkdown(note)}`).join('\n'), ...apart].join('\n\n');
}
