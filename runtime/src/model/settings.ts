import { BOOLEAN, checkOptions, count, describe, oneOf, type Rule, SIGNAL } from '../checks.js';
import { TstError } from '../errors.js';
import type { Manifest } from '../manifest.js';
import { indexTerms, type Terms } from '../text/locks.js';
import type { TransferOptions } from '../types.js';

const MAX_BEAM = 64;
/** Some candidates come out as the same text, so alternatives are searched with a beam to spare. */
const ALTERNATIVES_BEAM = 8;

/** The options of one `transfer`, checked and with their defaults. Styles are indexes. */
export interface Settings {
  readonly target: number;
  readonly source?: number;
  readonly force: boolean;
  readonly terms: Terms;
  readonly strength?: number;
  readonly width: number;
  readonly alternatives?: number;
  readonly signal?: AbortSignal;
}

export function readSettings(options: TransferOptions, { styles, targets }: Manifest): Settings {
  const rules: Record<keyof TransferOptions, Rule> = {
    to: oneOf(targets),
    from: oneOf(styles),
    force: BOOLEAN,
    keep: ['a list of strings', (value) => Array.isArray(value) && value.every((term) => typeof term === 'string')],
    strength: ['a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1],
    beam: count(MAX_BEAM),
    alternatives: count(MAX_BEAM),
    signal: SIGNAL,
  };
  checkOptions(options, rules);
  const { to = targets.length === 1 ? targets[0] : undefined, from, alternatives } = options;
  if (to === undefined) throw new TstError(`Name the style to write in "to": one of ${targets.join(', ')}.`);
  if (from === to) throw new TstError(`"from" and "to" are both ${describe(to)}. Name two different styles.`);
  const spare = alternatives && alternatives > 1 ? Math.max(ALTERNATIVES_BEAM, 2 * alternatives) : 1;
  const target = styles.indexOf(to);
  return {
    target,
    source: from !== undefined ? styles.indexOf(from) : styles.length === 2 ? 1 - target : undefined,
    force: options.force ?? false,
    terms: indexTerms(options.keep ?? []),
    strength: options.strength,
    width: Math.max(options.beam ?? Math.min(spare, MAX_BEAM), alternatives ?? 1),
    alternatives,
    signal: options.signal,
  };
}

export function readTexts(input: unknown): string[] {
  const texts: unknown[] = Array.isArray(input) ? Array.from(input) : [input];
  const wrong = texts.findIndex((text) => typeof text !== 'string');
  if (wrong < 0) return texts as string[];
  const what = Array.isArray(input)
    ? `Text ${wrong} of the list must be a string`
    : 'Pass a string or a list of strings';
  throw new TstError(`${what}, not ${describe(texts[wrong])}.`);
}
