import { diffArrays } from 'diff';
import { tokenize } from '../../../runtime/src/text/tokenizer.js';
import { Random } from '../../random.js';
import { directionName } from '../directions.js';
import type { Evaluation, Sample } from '../evaluate.js';
import { markup, type Html } from './html.js';

const SAMPLES_A_DIRECTION = 10;

/** The output as it was written, with new words marked and lost words struck out where they stood. */
export function wordDifference(source: string, output: string): Html {
  const [before, after] = [tokenize(source), tokenize(output)];
  const changes = diffArrays(before, after, { comparator: (a, b) => a.text === b.text });
  const parts: Html[] = [];
  let written = 0;
  for (const { value, added, removed } of changes) {
    const [start, end] = [value[0].start, value[value.length - 1].end];
    if (removed) {
      parts.push(
        markup`${parts.length > 0 ? ' ' : ''}<del>${source.slice(start, end)}</del>${written === 0 ? ' ' : ''}`,
      );
      continue;
    }
    const [gap, text] = [output.slice(written, start), output.slice(start, end)];
    parts.push(added ? markup`${gap}<ins>${text}</ins>` : markup`${gap}${text}`);
    written = end;
  }
  return markup`${parts}`;
}

function sampleTable(rewrites: { name: string; sample: Sample }[]): Html {
  const rows = rewrites.map(
    ({ name, sample: { source, output, transferred } }) =>
      markup`<tr><th scope="row">${name}</th><td dir="auto">${wordDifference(source, output)}</td><td>${transferred ? '✓' : '✗'}</td></tr>\n`,
  );
  return markup`<table class="sample">
<thead><tr><th scope="row">source</th><td dir="auto">${rewrites[0].sample.source}</td><td></td></tr></thead>
<tbody>${rows}</tbody></table>`;
}

/** For each direction, some sources drawn at random with every system's rewrite. */
export function sampleRewrites({ results, details }: Evaluation): Html[] {
  const systems = results.rows.map((row, index) => ({ ...row, ...details[index] })).filter(({ copy }) => !copy);
  const titles = new Set(systems.flatMap(({ directions }) => directions.map(directionName)));
  return [...titles].map((title) => {
    const present = systems
      .map(({ name, samples }) => ({ name, samples: samples.filter((sample) => directionName(sample) === title) }))
      .filter(({ samples }) => samples.length > 0);
    const lines = new Random(1).shuffle([...present[0].samples.keys()]).slice(0, SAMPLES_A_DIRECTION);
    const tables = lines.map((line) =>
      sampleTable(present.map(({ name, samples }) => ({ name, sample: samples[line] }))),
    );
    return markup`<details open><summary>${title}</summary>${tables}</details>`;
  });
}
