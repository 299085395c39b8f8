// npm run bench -- [PART...] [options]. docs/speed.md has the method, and the tables that this prints.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { integer } from '../../../cli/options.js';
import { exportBundle } from '../../../export/export.js';
import { TstError } from '../../../runtime/src/errors.js';
import { readCheckpoint } from '../../../train/checkpoint/checkpoint.js';
import { locateCheckpoint } from '../../../train/checkpoint/locate.js';
import { loadCorpus } from '../../../train/data/load.js';
import { browser } from './browser.js';
import { printTable, shown } from './figures.js';
import { inference } from './inference.js';
import { int8 } from './int8.js';
import { productRate } from './rate.js';
import type { Setting } from './setting.js';
import { start } from './start.js';
import { methods, share, training } from './training.js';

const PARTS = { inference, start, browser, training, methods, int8 };
/** int8 needs the judges, which take many minutes to train the first time. */
const USUAL = Object.keys(PARTS).filter((part) => part !== 'int8');

const program = new Command('npm run bench --')
  .addArgument(new Argument('[part...]', `what to measure (default: ${USUAL.join(' ')})`).choices(Object.keys(PARTS)))
  .option('--corpus <folder>', "the model's corpus, of which the train and dev splits are read", 'data/yelp')
  .option('--model <model>', "a shipped model's name, a run or a checkpoint, of SAST's fast preset", 'sentiment')
  .option('--python <program>', 'a Python that has PyTorch (default: leave the peer out)')
  .option('--run <folder>', 'also say how much of this finished run was spent in steps')
  .option('--cores <n>', 'how many cores to use', integer(1, 256), availableParallelism())
  .option('--rounds <n>', 'how many rounds each median has', integer(1, 99), 5)
  .option('--quick', 'do a fifth of the work, to try the benchmark out')
  .parse();
const options = program.opts();

function torchVersion(python: string): string {
  const { stdout, status } = spawnSync(python, ['-c', 'import torch; print(torch.__version__)'], { encoding: 'utf8' });
  if (status !== 0) throw new TstError(`${python} cannot import torch. docs/speed.md says how to install it.`);
  return stdout.trim();
}

async function prepare(folder: string): Promise<Setting> {
  const { python, rounds } = options;
  const checkpointPath = locateCheckpoint(options.model);
  const checkpoint = await readCheckpoint(checkpointPath);
  const { config, styles, targets, tensors } = checkpoint;
  if (!checkpoint.decoding.copy || !config.model.tied) throw new TstError("Give --model one of SAST's fast preset.");
  const corpus = await loadCorpus(options.corpus, {});
  const to = targets.at(-1)!;
  const from = corpus.styles.findIndex((style) => style !== to && styles.includes(style));
  if (from < 0) throw new TstError(`Give --corpus one with the model's styles: ${styles.join(', ')}.`);
  const bundles = { int8: join(folder, 'int8'), float32: join(folder, 'float32') };
  await exportBundle(checkpoint, bundles.int8, { int8: true });
  await exportBundle(checkpoint, bundles.float32);

  const torch = python ? `, PyTorch ${torchVersion(python)}` : '';
  const cores = [...new Set([1, options.cores])];
  const rates = [];
  for (const threads of cores) rates.push(await productRate(threads));
  const sizes = `embedding ${config.model.embedding}, hidden ${config.model.hidden}, ${shown(tensors.embedding.dims[0])} words`;
  printTable(
    'The machine',
    ['Threads', 'Matrix products, GFLOPS'],
    cores.map((threads, at) => [String(threads), shown(rates[at])]),
    `${cpus()[0].model}, Node ${process.versions.node}${torch}. The model has ${sizes}.`,
  );
  const texts = corpus.texts.dev[from].filter(Boolean);
  const work = { cores, rounds, size: options.quick ? 0.2 : 1, rate: rates[0] };
  return {
    corpusPath: options.corpus,
    corpus,
    checkpointPath,
    checkpoint,
    bundles,
    texts,
    to,
    folder,
    python,
    ...work,
  };
}

const folder = mkdtempSync(join(tmpdir(), 'tst-bench-'));
try {
  const setting = await prepare(folder);
  if (options.run) share(options.run);
  for (const part of program.args.length > 0 ? program.args : USUAL) {
    await PARTS[part](setting);
    console.error(`${part} is done, after ${shown(performance.now() / 1000)} s.`);
  }
} catch (error) {
  console.error(error instanceof TstError ? `error: ${error.message}` : error);
  process.exitCode = error instanceof TstError ? 2 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
// After a failure, this ends the contenders too: each stops when its input closes.
process.exit();
