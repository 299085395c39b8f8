import { TstError } from './errors.js';
import { TOKENIZER_VERSION } from './text/tokenizer.js';

export const BUNDLE_FORMAT = 1;
export const MANIFEST_FILE = 'manifest.json';

/** How much each score counts when a beam's candidates are reranked. */
export interface RerankWeights {
  /** The rewriter's own log probability. */
  model: number;
  /** The classifier's log probability of the target style. */
  style: number;
  /** The cost of the words that still read as the source's style. */
  residue: number;
  /** The n-gram model's log probability of the rewrite, in the target style. */
  fluency: number;
  /** The cost of the style-free words that were lost or made up. */
  content: number;
}

export interface Manifest {
  format: number;
  method: string;
  styles: string[];
  /** The styles that the model offers to write. */
  targets: string[];
  /** `maxTokens`: the longest piece that the model is given at once. */
  tokenizer: { version: number; maxTokens: number };
  decoding: {
    /** Whether the decoder has a copy gate: it then takes `cursor` and gives `gate` and `pointer`. */
    copy: boolean;
    /** Whether that decoder can take several steps for each sentence in one run. */
    drafts?: boolean;
    /** Whether the graphs take the style of the source. */
    needsSource: boolean;
    rerank: RerankWeights;
  };
  /** File names, each a key of `files`. */
  graphs: { encoder: string; generator?: string; decoder: string; words: string; classifier: string };
  /** A JSON array of words: see `Vocabulary`. */
  vocabulary: string;
  /** The n-gram tables that reranking reads. */
  fluency: string;
  files: Record<string, { sha256: string; bytes: number }>;
  /** How the model was trained. The runtime does not read it. */
  training: Record<string, unknown>;
}

/** The most that a manifest may ask for, far above what any model needs. */
const MAX_TOKENS = 1024;
const MAX_FILE_BYTES = 2 ** 31 - 1;

/** One plain name: with no separator, escape or leading dot, it cannot leave the bundle's folder or address. */
const FILE_NAME = /^[a-z\d][\w.-]{0,127}$/i;

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isCount = (value: unknown, most: number, least = 1): boolean =>
  Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
const isNames = (value: unknown, least: number): value is string[] =>
  Array.isArray(value) &&
  value.length >= least &&
  new Set(value).size === value.length &&
  value.every((name) => typeof name === 'string' && name !== '');

/** Reads the text of a manifest. `where` names it in errors. Keys that it does not know are let through. */
export function parseManifest(text: string, where = MANIFEST_FILE): Manifest {
  const corrupt = (problem: string): TstError =>
    new TstError(`${where} is not a model's manifest: ${problem}. Export or copy the bundle again.`, 'corrupt');
  const need: (holds: boolean, key: string, what: string) => asserts holds = (holds, key, what) => {
    if (!holds) throw corrupt(`"${key}" must be ${what}`);
  };
  const fields = (value: unknown, key: string): Fields => {
    need(isFields(value), key, 'an object');
    return value;
  };
  const version = (value: unknown, key: string, known: number): void => {
    need(isCount(value, Infinity), key, 'a whole number from 1');
    if ((value as number) <= known) return;
    const message = `${where} has ${key} ${value}, and this runtime reads up to ${key} ${known}. Update @tst/runtime.`;
    throw new TstError(message, 'newer-format');
  };

  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw corrupt('it is cut off, or is not JSON');
  }
  if (!isFields(json)) throw corrupt('it is not a JSON object');
  version(json.format, 'format', BUNDLE_FORMAT);
  const tokenizer = fields(json.tokenizer, 'tokenizer');
  version(tokenizer.version, 'tokenizer.version', TOKENIZER_VERSION);
  need(isCount(tokenizer.maxTokens, MAX_TOKENS), 'tokenizer.maxTokens', `a whole number from 1 to ${MAX_TOKENS}`);

  const { method, styles, targets } = json;
  need(typeof method === 'string', 'method', 'a string');
  need(isNames(styles, 2), 'styles', 'a list of two or more different names');
  need(
    isNames(targets, 1) && targets.every((name) => styles.includes(name)),
    'targets',
    'a list of some of the styles',
  );

  const decoding = fields(json.decoding, 'decoding');
  for (const key of ['copy', 'needsSource']) need(typeof decoding[key] === 'boolean', `decoding.${key}`, 'a boolean');
  const rerank = fields(decoding.rerank, 'decoding.rerank');
  for (const key of ['model', 'style', 'residue', 'fluency', 'content']) {
    need(Number.isFinite(rerank[key]), `decoding.rerank.${key}`, 'a number');
  }

  const files = fields(json.files, 'files');
  for (const [name, file] of Object.entries(files)) {
    if (!FILE_NAME.test(name)) throw corrupt(`${JSON.stringify(name)} is not a plain file name inside the bundle`);
    const { sha256, bytes } = fields(file, `files.${name}`);
    need(typeof sha256 === 'string' && /^[\da-f]{64}$/.test(sha256), `files.${name}.sha256`, '64 hexadecimal digits');
    need(isCount(bytes, MAX_FILE_BYTES, 0), `files.${name}.bytes`, 'a size under 2 GB');
  }
  const listed = (name: unknown, key: string): void =>
    need(typeof name === 'string' && Object.hasOwn(files, name), key, 'the name of one of the "files"');
  const graphs = fields(json.graphs, 'graphs');
  for (const key of ['encoder', 'decoder', 'words', 'classifier']) listed(graphs[key], `graphs.${key}`);
  if (graphs.generator !== undefined) listed(graphs.generator, 'graphs.generator');
  listed(json.vocabulary, 'vocabulary');
  listed(json.fluency, 'fluency');
  return { ...json, training: isFields(json.training) ? json.training : {} } as unknown as Manifest;
}
