import type { z } from 'zod';
import { TstError } from '../runtime/src/errors.js';
import { quoted } from '../train/data/wording.js';

/** The keys of the object that a schema expects at `path`. */
function keysAt(schema: z.ZodType, path: PropertyKey[]): string[] {
  const { def } = schema as z.ZodType & { def: { innerType?: z.ZodType; shape?: Record<PropertyKey, z.ZodType> } };
  if (def.innerType) return keysAt(def.innerType, path);
  return path.length === 0 ? Object.keys(def.shape!) : keysAt(def.shape![path[0]], path.slice(1));
}

/** A user's JSON, checked against a schema of strict objects. `name` is what the message calls it. */
export function checkShape<T>(schema: z.ZodType<T>, value: unknown, name: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  // A misspelt key is also a missing one, and its spelling is the better clue.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const where = issue.path.length > 0 ? `${quoted(issue.path.join('.'))} in ${name}` : name;
  if (issue.code === 'unrecognized_keys') {
    throw new TstError(
      `There is no key ${quoted(issue.keys[0])} for ${where}. Choose from: ${keysAt(schema, issue.path).join(', ')}.`,
    );
  }
  throw new TstError(`Check ${where}. ${issue.message}.`);
}
