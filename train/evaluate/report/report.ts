import type { Evaluation, Results } from '../evaluate.js';
import { summarise } from '../summary.js';
import { scatter } from './charts.js';
import { htmlTable, markup, type Html } from './html.js';
import { page } from './page.js';
import { sampleRewrites } from './samples.js';
import { trainingCurves } from './training.js';

function section(title: string, note: string, parts: Html[]): Html[] {
  return parts.length === 0 ? [] : [markup`<h2>${title}</h2>\n<p class="note">${note}</p>\n${parts}\n`];
}

function scores(results: Results): Html {
  const { overall, directions, notes } = summarise(results);
  return markup`${results.warnings.map((warning) => markup`<p class="warning">${warning}</p>`)}
${htmlTable(overall)}
<ul class="note">${notes.map((note) => markup`<li>${note}</li>`)}</ul>
${directions.map(({ title, table }) => markup`<details><summary>${title}</summary>${htmlTable(table)}</details>`)}`;
}

function tradeOff({ rows }: Results): Html[] {
  const [key, label] = rows.every(({ bleu }) => bleu !== null)
    ? (['bleu', 'BLEU'] as const)
    : (['selfBleu', 'self-BLEU'] as const);
  const points = rows.map((row) => ({
    name: row.name,
    x: row[key]!,
    y: row.accuracy,
    xInterval: row.intervals[key],
    yInterval: row.intervals.accuracy,
    baseline: row.copy,
  }));
  return section(
    `Accuracy against ${label}`,
    `Up and to the right is better. Copying scores a high ${label}, so neither figure means much alone. Bars are 95% intervals.`,
    [markup`<div class="scroll">${scatter(points, label, 'accuracy')}</div>`],
  );
}

async function training({ results, details }: Evaluation): Promise<Html[]> {
  const logs = details.map(({ log }) => log);
  const runs = await Promise.all(
    logs.map((log, row) =>
      log && logs.indexOf(log) === row ? trainingCurves(results.rows[row].name, log) : undefined,
    ),
  );
  return runs.filter((run) => run !== undefined);
}

/** One self-contained HTML page. `extra` goes under the scores. */
export async function evaluationReport(title: string, evaluation: Evaluation, extra: Html[] = []): Promise<string> {
  return page(title, [
    scores(evaluation.results),
    ...extra,
    ...tradeOff(evaluation.results),
    ...section('Training', "From each run's log.", await training(evaluation)),
    ...section(
      'Sample rewrites',
      'Drawn at random. Lost words are struck out and new ones underlined. ✓ means that the TextCNN took the rewrite for the target style.',
      sampleRewrites(evaluation),
    ),
  ]);
}
