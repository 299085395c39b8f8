import { caeGraphs } from './cae.js';
import type { RewriterGraphs, Source } from './layers.js';
import { sastGraphs } from './sast.js';

/** Each method's graphs, by the method's name. */
export const REWRITERS = new Map<string, (source: Source) => RewriterGraphs>([
  ['sast', sastGraphs],
  ['cae', caeGraphs],
]);
