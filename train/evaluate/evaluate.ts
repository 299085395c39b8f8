import { words } from '../../runtime/src/text/tokenizer.js';
import type { Corpus } from '../data/corpus.js';
import { bleuCounts } from './bleu.js';
import {
  copyName,
  directionsKey,
  referencesOf,
  sourcesOf,
  styleIndex,
  type Direction,
  type Selection,
} from './directions.js';
import { openJudges, type JudgeOptions, type JudgeQuality, type Judges } from './judges/judges.js';
import { reversePerplexities } from './reverse-perplexity.js';
import { scoreLines, type LineMeasures, type Scores } from './scores.js';
import { collectOutputs, textSystem, type Rewrites, type System, type SystemOutputs } from './systems.js';
import { bleuTokens, isTokenised, type Tokenisation } from './tokens.js';

export interface EvaluateOptions extends Selection, JudgeOptions {
  /** By default `spaces` for a row whose sources, references and outputs are all tokenised, and else `tst`. */
  tokenisation?: Tokenisation;
  reversePerplexity?: boolean;
  /** Called as soon as a given system's rewrites exist. */
  onOutputs?(outputs: SystemOutputs): Promise<void>;
}

export interface Row extends Scores {
  name: string;
  /** True for a row that returns the input as it is. */
  copy: boolean;
  tokenisation: Tokenisation;
  /** How many references a line has. Null without any. */
  references: { least: number; most: number } | null;
  reversePerplexity?: number;
  directions: (Direction & Scores)[];
}

/** What `--json` prints. */
export interface Results {
  corpus: { styles: string[]; hash: string };
  split: 'dev' | 'test';
  limit: number | null;
  judges: JudgeQuality;
  /** The split whose rewrites the reverse language models learnt from. */
  reverseSplit?: string;
  rows: Row[];
  warnings: string[];
}

export interface Sample extends Direction {
  source: string;
  output: string;
  /** Whether the TextCNN took the output for the target style. */
  transferred: boolean;
}

export interface Evaluation {
  results: Results;
  /** For each row, every rewrite and the log of the run behind it. */
  details: { samples: Sample[]; log?: string }[];
}

/** Below this accuracy on real text, a judge's errors are as large as the differences between systems. */
const TRUSTED_ACCURACY = 80;

/** One copy row for each set of directions among the systems, so that each has a row on the same lines. */
async function copyRows(corpus: Corpus, systems: SystemOutputs[], selection: Selection): Promise<SystemOutputs[]> {
  const copy = (name: string): System => textSystem(name, corpus, (texts) => texts);
  if (systems.length === 0) return [await collectOutputs(corpus, copy('copy'), selection)];
  const sets = new Map(systems.map(({ rewrites }) => [directionsKey(rewrites), rewrites]));
  return [...sets].map(([key, rewrites]) => ({
    system: copy(copyName(key, sets.size)),
    rewrites: rewrites.map((direction) => ({ ...direction, outputs: direction.sources })),
  }));
}

function tokenisationOf(corpus: Corpus, split: 'dev' | 'test', rewrites: Rewrites[]): Tokenisation {
  const sides = [
    rewrites.flatMap((direction) => sourcesOf(corpus, split, direction)),
    rewrites.flatMap((direction) => referencesOf(corpus, split, direction).flat()),
    rewrites.flatMap(({ outputs }) => outputs),
  ];
  return sides.every(isTokenised) ? 'spaces' : 'tst';
}

async function measure(
  judges: Judges,
  { sources, outputs }: Rewrites,
  target: number,
  references: string[][],
  tokenisation: Tokenisation,
): Promise<LineMeasures[]> {
  const { textCnn, fastText } = await judges.classify(outputs);
  const surprises = await judges.languageModel.surprises(outputs.map(words));
  const cut = (text: string): string[] => bleuTokens(text, tokenisation);
  return outputs.map((text, line) => {
    const [output, source] = [cut(text), cut(sources[line])];
    return {
      textCnn: textCnn[line] === target,
      fastText: fastText[line] === target,
      unchanged: output.join(' ') === source.join(' '),
      surprise: surprises[line],
      againstSource: bleuCounts(output, [source]),
      againstReferences: references[line]?.length ? bleuCounts(output, references[line].map(cut)) : undefined,
    };
  });
}

async function scoreSystem(
  corpus: Corpus,
  judges: Judges,
  { system, rewrites }: SystemOutputs,
  options: EvaluateOptions,
): Promise<{ row: Omit<Row, 'copy'>; samples: Sample[] }> {
  const tokenisation = options.tokenisation ?? tokenisationOf(corpus, options.split, rewrites);
  const references = rewrites.map((each) => referencesOf(corpus, options.split, each).slice(0, options.limit));
  const measured: LineMeasures[][] = [];
  for (const [index, direction] of rewrites.entries()) {
    measured.push(await measure(judges, direction, styleIndex(corpus, direction.to), references[index], tokenisation));
  }
  const referenced = measured.map((lines) => lines.some((line) => line.againstReferences));
  const counts = [...new Set(references.flat().map(({ length }) => length))].filter((count) => count > 0);
  return {
    row: {
      name: system.name,
      ...scoreLines(measured.flat(), referenced.every(Boolean)),
      tokenisation,
      references: referenced.every(Boolean) ? { least: Math.min(...counts), most: Math.max(...counts) } : null,
      directions: rewrites.map(({ from, to }, index) => ({
        from,
        to,
        ...scoreLines(measured[index], referenced[index]),
      })),
    },
    samples: rewrites.flatMap(({ from, to, sources, outputs }, index) =>
      outputs.map((output, line) => ({
        from,
        to,
        source: sources[line],
        output,
        transferred: measured[index][line].textCnn,
      })),
    ),
  };
}

function warningsAbout({ textCnn, fastText }: JudgeQuality, systems: SystemOutputs[]): string[] {
  const poor = Object.entries({ TextCNN: textCnn, fastText })
    .filter(([, { accuracy }]) => accuracy < TRUSTED_ACCURACY)
    .map(
      ([name, { accuracy }]) =>
        `The ${name} judge is right on only ${accuracy.toFixed(1)}% of real text, too little to trust its accuracies. ` +
        'It needs more training text, or styles that differ more in their words.',
    );
  const empty = systems.flatMap(({ system, rewrites }) => {
    const outputs = rewrites.flatMap((direction) => direction.outputs);
    const count = outputs.filter((output) => output.trim() === '').length;
    return count > 0
      ? [`${system.name}: ${count} of ${outputs.length} outputs are empty, and count as not transferred.`]
      : [];
  });
  return [...poor, ...empty];
}

/** Scores the systems, and copying the input, under one set of judges. Judges that are not cached are trained first. */
export async function evaluate(corpus: Corpus, systems: System[], options: EvaluateOptions): Promise<Evaluation> {
  // Outputs come first, so that a wrong file or model is reported before any judge trains.
  const given: SystemOutputs[] = [];
  for (const system of systems) {
    const outputs = await collectOutputs(corpus, system, options);
    await options.onOutputs?.(outputs);
    given.push(outputs);
  }
  const all = [...(await copyRows(corpus, given, options)), ...given];
  const judges = await openJudges(corpus, options);
  try {
    const quality = await judges.quality(corpus.texts[options.split]);
    const reverse = options.reversePerplexity ? await reversePerplexities(corpus, judges, all, options) : undefined;
    const rows: Row[] = [];
    const details: Evaluation['details'] = [];
    for (const [index, outputs] of all.entries()) {
      const { row, samples } = await scoreSystem(corpus, judges, outputs, options);
      rows.push({ ...row, copy: !given.includes(outputs), reversePerplexity: reverse?.perplexities[index] });
      details.push({ samples, log: outputs.system.log });
    }
    const results: Results = {
      corpus: { styles: corpus.styles, hash: corpus.hash },
      split: options.split,
      limit: options.limit ?? null,
      judges: quality,
      reverseSplit: reverse?.split,
      rows,
      warnings: warningsAbout(quality, given),
    };
    return { results, details };
  } finally {
    await judges.dispose();
  }
}
