// For sweeps: each run is evaluated apart, perhaps in another process, and the rows are put together afterwards.
import { TstError } from '../../runtime/src/errors.js';
import type { Corpus } from '../data/corpus.js';
import { copyName, directionsKey } from './directions.js';
import { evaluate, type EvaluateOptions, type Evaluation, type Results } from './evaluate.js';
import { modelSystems, type ModelSystemOptions } from './model-system.js';

/** A copy row, then one row for each decoding of the bundle. The result is plain JSON. */
export async function evaluateBundle(
  corpus: Corpus,
  bundle: string,
  options: ModelSystemOptions & EvaluateOptions,
): Promise<Evaluation> {
  return evaluate(corpus, await modelSystems(corpus, bundle, options), options);
}

/** What rows must share to stand in one table. */
const CONDITIONS: Record<string, (results: Results) => unknown> = {
  corpus: ({ corpus }) => corpus.hash,
  split: ({ split }) => split,
  'limit on lines': ({ limit }) => limit,
  'language model': ({ judges }) => judges.languageModel.kind,
  'reverse PPL': ({ reverseSplit }) => reverseSplit,
};

const OTHER_JUDGES =
  'The rows were scored by judges that were trained apart and differ a little. Share one --cache folder to avoid that.';

/** The evaluations as one, in their order, after a single copy row for each set of directions. */
export function gatherEvaluations(evaluations: Evaluation[]): Evaluation {
  if (evaluations.length === 0) throw new TstError('There are no results to put in a table. Evaluate a model first.');
  const all = evaluations.map(({ results }) => results);
  const differs = (part: (results: Results) => unknown): boolean => new Set(all.map(part)).size > 1;
  for (const [name, part] of Object.entries(CONDITIONS)) {
    if (differs(part)) {
      throw new TstError(`The results differ in their ${name}, so they cannot share a table. Evaluate them alike.`);
    }
  }
  const entries = evaluations.flatMap(({ results, details }) =>
    results.rows.map((row, index) => ({ row, detail: details[index] })),
  );
  const copies = new Map(
    entries.filter(({ row }) => row.copy).map((each) => [directionsKey(each.row.directions), each]),
  );
  const kept = [
    ...[...copies].map(([key, { row, detail }]) => ({ row: { ...row, name: copyName(key, copies.size) }, detail })),
    ...entries.filter(({ row }) => !row.copy),
  ];
  const warnings = new Set(all.flatMap((results) => results.warnings));
  if (differs(({ judges }) => JSON.stringify(judges))) warnings.add(OTHER_JUDGES);
  return {
    results: { ...all[0], rows: kept.map(({ row }) => row), warnings: [...warnings] },
    details: kept.map(({ detail }) => detail),
  };
}
