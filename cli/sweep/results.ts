import { join } from 'node:path';
import { gatherEvaluations } from '../../train/evaluate/gather.js';
import { htmlTable, markup } from '../../train/evaluate/report/html.js';
import { evaluationReport } from '../../train/evaluate/report/report.js';
import { summarise } from '../../train/evaluate/summary.js';
import { escapeMarkdown, markdownTable, terminalTable } from '../../train/evaluate/table.js';
import { publish } from '../queue/files.js';
import { SPREAD_NOTE, sweepRows, sweepTable, type Scored } from './spread.js';

export interface Forms {
  terminal: string;
  markdown: string;
  json: string;
  warnings: string[];
}

/** Writes results.json, results.md and report.html into `out`. `problems` are about trials, and go into all three. */
export async function writeResults(out: string, title: string, scored: Scored[], problems: string[]): Promise<Forms> {
  const gathered = gatherEvaluations(scored.map(({ evaluation }) => evaluation));
  const { results } = gathered;
  const warnings = (results.warnings = [...problems, ...results.warnings]);
  const rows = sweepRows(
    results.rows.filter(({ copy }) => copy),
    scored,
  );
  const table = sweepTable(rows);
  // In an evaluation's own table, ± is an interval over the lines.
  const notes = [SPREAD_NOTE, ...summarise(results).notes.filter((note) => !note.startsWith('±'))];

  const json = JSON.stringify({ ...results, rows, trials: results.rows.filter(({ copy }) => !copy) }, null, 2);
  const markdown = `${markdownTable(table)}\n\n${[...notes, ...warnings].map((note) => `- ${escapeMarkdown(note)}`).join('\n')}`;
  const means = markup`<h2>Over the seeds</h2>\n<p class="note">${SPREAD_NOTE}</p>\n${htmlTable(table)}\n`;
  await publish(join(out, 'results.json'), `${json}\n`);
  await publish(join(out, 'results.md'), `${markdown}\n`);
  await publish(join(out, 'report.html'), await evaluationReport(title, gathered, [means]));
  return { terminal: `${terminalTable(table)}\n\n${notes.join('\n')}`, markdown, json, warnings };
}
