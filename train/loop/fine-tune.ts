// Starts a run from an earlier model, whose corpus may have had other words and styles.
import type { Value, Values } from '../../runtime/src/decode/graph.js';
import { TstError } from '../../runtime/src/errors.js';
import { FIRST_WORD, Vocabulary } from '../../runtime/src/text/vocabulary.js';
import type { Checkpoint } from '../checkpoint/checkpoint.js';
import { flatten } from '../config/resolve.js';

/** The weights that have a row for each word. */
const BY_WORD = /(^|\.)(embedding|words\.(table|bias))$/;
/** The settings that are taken over. The others fit the new corpus's size. */
const INHERITED = /^(method|preset|model\.(?!dropout).*|classifier\.(?!steps).*)$/;

export function checkSameMethod({ config }: Checkpoint, asked: unknown): void {
  if (asked === undefined || asked === config.method) return;
  throw new TstError(
    `--init names a ${config.method} model, and you asked for ${String(asked)}. Leave out one of the two.`,
  );
}

export function inheritedSettings(earlier: Checkpoint, styles: readonly string[]): Map<string, unknown> {
  const sameStyles = earlier.styles.join() === styles.join();
  return new Map(
    [...flatten(earlier.config)].filter(([key]) => INHERITED.test(key) || (sameStyles && key === 'data.targets')),
  );
}

/** Both lists' words, each as early as either list has it. */
export function mergeWords(earlier: readonly string[], later: readonly string[], most: number): string[] {
  const merged = new Set<string>();
  for (let rank = 0; rank < Math.max(earlier.length, later.length); rank++) {
    for (const list of [earlier, later]) if (rank < list.length) merged.add(list[rank]);
  }
  return [...merged].slice(0, most);
}

function withKnownWords(fresh: Value, known: Value, earlierIds: number[]): Value {
  const width = fresh.data.length / fresh.dims[0];
  const data = fresh.data.slice();
  earlierIds.slice(0, fresh.dims[0]).forEach((id, row) => {
    if (id >= 0 && id < known.dims[0]) data.set(known.data.subarray(id * width, (id + 1) * width), row * width);
  });
  return { dims: fresh.dims, data };
}

/**
 * `fresh` with the earlier model's numbers wherever it has them. `expected` are fresh weights for the earlier model's
 * words and styles under the new settings, which show whether those settings have changed its shape.
 */
export function inheritWeights(earlier: Checkpoint, fresh: Values, expected: Values, vocabulary: Vocabulary): Values {
  const known = new Vocabulary(earlier.vocabulary);
  const ids = known.encode(vocabulary.words).map((id) => (id < FIRST_WORD ? -1 : id));
  const earlierIds = [...Array(FIRST_WORD).keys(), ...ids];
  const weights = Object.entries(fresh).map(([name, value]): [string, Value] => {
    const before = earlier.tensors[name];
    if (name in expected && before?.dims.join() !== expected[name].dims.join()) {
      const shapes = `[${before?.dims.join(', ') ?? ''}] there and [${expected[name].dims.join(', ')}] here`;
      throw new TstError(
        `--init needs the earlier model's shape, but ${name} is ${shapes}. Leave its sizes as they were.`,
      );
    }
    if (before && BY_WORD.test(name)) return [name, withKnownWords(value, before, earlierIds)];
    return [name, before?.dims.join() === value.dims.join() ? before : value];
  });
  return Object.fromEntries(weights);
}
