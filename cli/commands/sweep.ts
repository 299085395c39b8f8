import { join, parse } from 'node:path';
import { Option, type Command } from 'commander';
import { addCorpusOptions, corpusOptions } from '../corpus-options.js';
import { integer, positiveNumber, repeated } from '../options.js';
import type { Sweep } from '../sweep/file.js';
import type { SweepOptions } from '../sweep/run.js';

interface Options
  extends Partial<SweepOptions>, Partial<Pick<Sweep, 'corpus' | 'preset' | 'seeds' | 'steps' | 'minutes'>> {
  set?: string[];
  split?: Sweep['evaluate']['split'];
}

async function sweep(path: string, options: Options): Promise<void> {
  const [{ readSweep }, { runSweep }, { flatten, parseAssignment }] = await Promise.all([
    import('../sweep/file.js'),
    import('../sweep/run.js'),
    import('../../train/config/resolve.js'),
  ]);
  const file = await readSweep(path);
  const { corpus = file.corpus, preset = file.preset, seeds = file.seeds, split = file.evaluate.split } = options;
  const set = flatten(file.set);
  // An option replaces the file's value, wherever among its common settings the file gives it.
  const hasLength = (options.steps ?? options.minutes) !== undefined;
  if (hasLength) set.delete('training.steps');
  if (options.preset !== undefined) set.delete('preset');
  for (const [key, value] of (options.set ?? []).map(parseAssignment)) set.set(key, value);
  const { steps, minutes } = hasLength ? options : file;

  const { name } = parse(path);
  await runSweep(
    {
      ...file,
      corpus,
      preset,
      seeds,
      steps,
      minutes,
      set: Object.fromEntries(set),
      evaluate: { ...file.evaluate, split },
    },
    {
      ...options,
      out: options.out ?? join('runs', name),
      title: file.description ?? name,
      reading: corpusOptions(options),
    },
  );
}

export function register(program: Command): void {
  const command = program
    .command('sweep')
    .description('train and evaluate a grid of settings and seeds, and gather the scores in one table')
    .argument('<file>', 'a JSON file that describes the sweep')
    .option('--out <folder>', "the folder for the trials and the report (default: runs/ and the file's name)")
    .option('--corpus <corpus>', "in place of the file's corpus")
    .option('--preset <name>', "in place of the file's preset")
    .option('--seeds <list>', "in place of the file's seeds, such as 1,2,3", (text) => text.split(',').map(integer(0)))
    .addOption(new Option('--minutes <n>', 'the length of each training').argParser(positiveNumber).conflicts('steps'))
    .option('--steps <n>', 'the length of each training', integer(1))
    .option('--set <key=value>', 'one setting for every trial that does not vary it', repeated)
    .addOption(new Option('--split <split>', "in place of the file's split").choices(['dev', 'test']))
    .option('--dry-run', 'check the sweep and list its trials')
    .option('--json', 'print the results as JSON')
    .addOption(new Option('--markdown', 'print the table as Markdown').conflicts('json'))
    .option('--jobs <n>', 'trials at a time (default: as many as the cores allow, up to 4)', integer(1, 256))
    .option('--threads <n>', 'CPU threads for each trial (default: 1)', integer(1, 256))
    .addOption(new Option('--engine <name>', 'what trains').choices(['auto', 'onnx', 'tensorflow']).default('auto'))
    .option(
      '--cache <folder>',
      'where trained judges are kept (default: ~/.cache/tst/judges, or with --queue OUT/judges)',
    )
    .addOption(
      new Option('--queue <url>', 'hand the trials to tst worker processes through this Redis server').conflicts([
        'jobs',
        'threads',
        'engine',
      ]),
    );
  addCorpusOptions(command).action(sweep);
}
