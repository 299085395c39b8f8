// What every entry exports beside its own `loadModel`.
export { type ErrorCode, TstError } from './errors.js';
export type { Manifest } from './manifest.js';
export { applyEdits, type Edit } from './text/edits.js';
export { type Token, tokenize } from './text/tokenizer.js';
export type * from './types.js';
