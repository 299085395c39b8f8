import { TstError } from './errors.js';

/** What an option must be, in words, and the test of it. */
export type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

export const BOOLEAN: Rule = ['true or false', (value) => typeof value === 'boolean'];
export const FUNCTION: Rule = ['a function', (value) => typeof value === 'function'];
export const SIGNAL: Rule = ['an AbortSignal', (value) => typeof (value as AbortSignal).throwIfAborted === 'function'];

export const count = (most: number): Rule => [
  `a whole number from 1 to ${most}`,
  (value) => Number.isInteger(value) && (value as number) >= 1 && (value as number) <= most,
];
export const oneOf = (names: readonly string[]): Rule => [
  `one of ${names.join(', ')}`,
  (value) => names.includes(value as string),
];

export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 80));
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Refuses an option that is misspelt or of the wrong kind. One that is undefined counts as left out. */
export function checkOptions(options: unknown, rules: Readonly<Record<string, Rule>>): void {
  const names = (): string => Object.keys(rules).join(', ');
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new TstError(`The options must be an object, not ${describe(options)}. Its keys are ${names()}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name))
      throw new TstError(`Unknown option ${describe(name)}. The options are ${names()}.`);
    const [expected, holds] = rules[name];
    if (value === null || !holds(value)) throw new TstError(`"${name}" must be ${expected}, not ${describe(value)}.`);
  }
}
