import { TstError } from '../runtime/src/errors.js';
import { cae } from './cae/method.js';
import type { Method } from './method.js';
import { sast } from './sast/method.js';

const METHODS = new Map<string, Method>([
  ['sast', sast],
  ['cae', cae],
]);

export function methodNamed(name: string): Method {
  const method = METHODS.get(name);
  if (!method) throw new TstError(`There is no method "${name}". Choose from: ${[...METHODS.keys()].join(', ')}.`);
  return method;
}
