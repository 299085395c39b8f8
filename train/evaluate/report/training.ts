import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { curve, type Curve } from './charts.js';
import { markup, type Html } from './html.js';

const place = { step: z.number(), seconds: z.number(), stage: z.string() };
const entrySchema = z.discriminatedUnion('type', [
  // JSON holds a loss that was not finite as null.
  z.object({ type: z.literal('step'), ...place, losses: z.record(z.string(), z.number().nullable()) }),
  z.object({
    type: z.literal('validation'),
    ...place,
    accuracy: z.number(),
    selfBleu: z.number(),
    copied: z.number(),
    best: z.boolean(),
  }),
]);
type Entry = z.infer<typeof entrySchema>;

/** Skips other kinds of line, a line that a crash cut short, and steps that a resumed run took again. */
export function parseLog(text: string): Entry[] {
  const entries: Entry[] = [];
  for (const line of text.split('\n')) {
    let entry: Entry;
    try {
      entry = entrySchema.parse(JSON.parse(line));
    } catch {
      continue;
    }
    while (entries.length > 0 && entries[entries.length - 1].step > entry.step) entries.pop();
    entries.push(entry);
  }
  return entries;
}

function curvesOf(entries: Entry[]): Curve[] {
  const steps = entries.filter((entry) => entry.type === 'step');
  const validations = entries.filter((entry) => entry.type === 'validation');
  const titles = { accuracy: 'Dev accuracy', selfBleu: 'Dev self-BLEU', copied: 'Share copied' };
  const scores = (Object.keys(titles) as (keyof typeof titles)[]).map((key) => ({
    title: titles[key],
    points: validations.map((entry) => ({ step: entry.step, value: entry[key], stage: '' })),
    percent: true,
  }));
  const losses = [...new Set(steps.flatMap((entry) => Object.keys(entry.losses)))].map((name) => ({
    title: name === 'loss' ? 'Total loss' : `Loss: ${name}`,
    points: steps.flatMap(({ step, stage, losses }) =>
      losses[name] == null ? [] : { step, stage, value: losses[name] },
    ),
    percent: false,
  }));
  return [...scores, ...losses].filter(({ points }) => points.length > 0);
}

/** The curves of the run that wrote `log`, or undefined if it logged no step or the log is gone. */
export async function trainingCurves(name: string, log: string): Promise<Html | undefined> {
  const entries = parseLog(await readFile(log, 'utf8').catch(() => ''));
  const last = entries.at(-1);
  if (!last) return undefined;
  const best = entries.findLast((entry) => entry.type === 'validation' && entry.best)?.step;
  const stages = [...new Set(entries.map(({ stage }) => stage))].map(
    (stage) => `${stage} to step ${entries.findLast((entry) => entry.stage === stage)!.step}`,
  );
  const figures = curvesOf(entries).map(
    (each) => markup`<figure><figcaption>${each.title}</figcaption>${curve(each, last.step, best)}</figure>`,
  );
  return markup`<h3>${name}</h3>
<p class="note">${(last.seconds / 60).toFixed(1)} minutes: ${stages.join(', ')}.
${best === undefined ? '' : `The dashed line marks the best checkpoint, at step ${best}.`}
The accuracy here is from the run's own classifier.</p>
<div class="curves">${figures}</div>`;
}
