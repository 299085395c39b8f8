// Training at the smallest size that learns. Every sentence fits the narrowest batch, so few graphs are traced.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportBundle } from '../../export/export.js';
import { loadModel } from '../../runtime/src/node.js';
import { readCheckpoint } from '../../train/checkpoint/checkpoint.js';
import { train } from '../../train/loop/train.js';
import { Random } from '../../train/random.js';
import { tempFolder } from './cli.js';
import { ADJECTIVES } from './toy.js';

const NOUNS = 'soup bread room staff music coffee table garden'.split(' ');
const ENDINGS = ['is', 'was'].flatMap((verb) => ['here .', 'here !', 'there .'].map((end) => `${verb} ${end}`));
// Four words follow the adjective, or a right rewrite would have a self-BLEU of 0.
const FRAMES = ['the', 'their', 'my'].flatMap((article) =>
  NOUNS.flatMap((noun) => ENDINGS.map((ending) => `${article} @ ${noun} ${ending}`)),
);
new Random('frames').shuffle(FRAMES);
const SPLITS = { test: FRAMES.slice(0, 15), dev: FRAMES.slice(15, 30), train: FRAMES.slice(30) };

/** No test sentence is in the training text, in any style. */
export const shortSentences = (split, style, adjectives = ADJECTIVES) =>
  SPLITS[split].flatMap((frame) => adjectives[style].map((adjective) => frame.replace('@', adjective)));

export const shortFiles = (styles = ['negative', 'positive'], adjectives = ADJECTIVES) =>
  Object.fromEntries(
    Object.keys(SPLITS).flatMap((split) =>
      styles.map((style) => [`${split}.${style}`, shortSentences(split, style, adjectives).join('\n')]),
    ),
  );

export const shortCorpus = tempFolder(shortFiles());

export const TINY = {
  'model.embedding': 16,
  'model.hidden': 16,
  'classifier.embedding': 8,
  'classifier.filters': 8,
  'classifier.widths': [1, 2],
  'classifier.steps': 100,
  'training.batch': 16,
  'training.warmUpRate': 0.02,
  'training.mainRate': 0.005,
  'validation.times': 4,
};

/** For tests of the loop, where nothing need be learnt. */
export const BRIEF = { 'model.syntax': false, 'classifier.steps': 3 };

export const newRun = () => join(tempFolder(), 'run');

/** The arguments of `tst train` at the tiny size. */
export const trainArgs = (out, set = {}, corpus = shortCorpus) => [
  ...['train', corpus, '--out', out, '--engine', 'onnx', '--threads', '1'],
  ...Object.entries({ ...TINY, ...set }).flatMap(([key, value]) => ['--set', `${key}=${JSON.stringify(value)}`]),
];

/** Trains in this process. `set` goes on top of the tiny sizes. */
export async function trainTiny({ set = {}, out = newRun(), report, ...request }) {
  const events = [];
  const outcome = await train({
    corpus: shortCorpus,
    out,
    engine: 'onnx',
    threads: 1,
    overrides: new Map(Object.entries({ ...TINY, ...set })),
    report: (event) => (events.push(event), report?.(event)),
    ...request,
  });
  return { ...outcome, events, out };
}

export const kept = (run, which = 'last') => readCheckpoint(join(run, `${which}.safetensors`));

export const logOf = (run) =>
  readFileSync(join(run, 'log.jsonl'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Exports a run's best checkpoint, and rewrites with it as a user's program would. */
export async function rewrite(run, texts, options, exportOptions?) {
  const folder = tempFolder();
  await exportBundle(await kept(run, 'best'), folder, exportOptions);
  const model = await loadModel(folder, { threads: 1 });
  try {
    return (await model.transfer(texts, options)).map(({ text }) => text);
  } finally {
    await model.dispose();
  }
}

/** The share of unseen sentences in which the adjective, and nothing else, was changed to one of the style `to`. */
export async function shareRight(run, from, to, { adjectives = ADJECTIVES, int8 = false, ...options } = {}) {
  const texts = shortSentences('test', from, adjectives);
  const outputs = await rewrite(run, texts, { to, ...options }, { int8 });
  const blank = (text, style) => text.replace(new RegExp(adjectives[style].join('|')), '@');
  return outputs.filter((output, at) => blank(output, to) === blank(texts[at], from)).length / texts.length;
}
