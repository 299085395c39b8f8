import { checkCorpus, type CorpusReport } from './check.js';
import type { Corpus } from './corpus.js';
import { sum } from './separability.js';
import { counted, describeDrop, figure, percent } from './wording.js';

/** Few enough texts that a training run hardly waits for them. */
const QUICK_SAMPLE = 30_000;

/** Names on the left, figures on the right of their columns, and a last column of free text. */
function align(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number): string =>
    column === 0 || column === widths.length - 1 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

function sizes({ styles }: CorpusReport, markers: number): string[] {
  return align([
    ['style', 'train', 'dev', 'test', 'references', 'duplicates', 'tokens: median', '95%', 'most', 'marked by'],
    ...styles.map(({ name, train, dev, test, references, duplicates, length, ...style }) => [
      name,
      ...[train, dev, test, references, duplicates, length.median, length.p95, length.longest].map(figure),
      style.markers
        .slice(0, markers)
        .map((word) => word.slice(0, 24))
        .join(' '),
    ]),
  ]);
}

/** A report as lines of text, without its warnings. */
export function describe(report: CorpusReport, markers = 10): string[] {
  const { unknown, overlap, accuracy, sampled, dropped } = report;
  return [
    ...sizes(report, markers),
    `Unknown words: ${percent(unknown.share)} of dev and test, with the ${counted(unknown.vocabulary, 'commonest training word')}.`,
    `Overlap: ${figure(overlap.devInTrain)} dev and ${figure(overlap.testInTrain)} test texts in train, ${figure(overlap.testInDev)} test texts in dev, ${figure(overlap.betweenStyles)} in several styles.`,
    accuracy &&
      `Told apart: ${percent(accuracy.words)} by words, ${percent(accuracy.caseAndSpacing)} by case and spacing, ${percent(accuracy.chance)} by chance.`,
    sampled < sum(report.styles.map((style) => style.train)) &&
      `Figures on words and lengths are from a sample of ${counted(sampled, 'training text')}.`,
    report.tagged && 'The training texts have their own tags.',
    ...dropped.map(describeDrop),
    ...report.notes,
  ].filter((line) => typeof line === 'string');
}

/** The lines that open a training run. */
export function summarise(corpus: Corpus): string[] {
  const report = checkCorpus(corpus, QUICK_SAMPLE);
  return [...describe(report, 5), ...report.warnings.map((warning) => `warning: ${warning}`)];
}
