import { Option, type Command } from 'commander';
import type { TrainRequest } from '../../train/loop/types.js';
import { addCorpusOptions, corpusOptions } from '../corpus-options.js';
import { integer, positiveNumber, repeated } from '../options.js';

type Options = Omit<TrainRequest, 'corpus'> & { config?: string; set?: string[] };

export function register(program: Command): void {
  const command = program
    .command('train')
    .description('Train a rewriter on a corpus, and export it to RUN/model.')
    .argument('<corpus>', 'a folder of text files, or a CSV, TSV or JSON Lines file')
    .requiredOption('--out <run>', 'the folder for the checkpoints, the log and the model')
    .option('--method <name>', 'sast (the default) or cae')
    .option(
      '--preset <name>',
      'fast (the default), paper or paper-yahoo; for sast also small and paper-gyafc, for cae autoencoder',
    )
    .addOption(
      new Option('--minutes <n>', 'fit the whole command into this time').argParser(positiveNumber).conflicts('steps'),
    )
    .option('--steps <n>', 'take this many steps: the same seed then gives the same model', integer(1))
    .option('--pairs <file>', 'also learn from aligned examples: a table with a column for each style')
    .option('--init <model>', 'fine-tune an earlier run or a shipped model')
    .addOption(
      new Option('--engine <name>', 'what runs the steps').choices(['auto', 'onnx', 'tensorflow']).default('auto'),
    )
    .option('--threads <n>', 'CPU threads (default: one a core, up to 8)', integer(1, 256))
    .option('--seed <n>', 'decides the first weights, the batches and any missing split (default: 1)', integer(0))
    .addOption(new Option('--resume', 'go on from the last checkpoint').conflicts('overwrite'))
    .option('--overwrite', 'replace the run that is in the folder')
    .option('--config <file>', 'a JSON file of settings')
    .option('--set <key=value>', 'one setting, such as training.batch=32', repeated);

  addCorpusOptions(command).action(async (corpus: string, options: Options) => {
    const { parseAssignment, readConfigFile } = await import('../../train/config/resolve.js');
    const { runTraining } = await import('../train/run.js');
    const fromFile = options.config === undefined ? [] : await readConfigFile(options.config);
    const overrides = new Map([...fromFile, ...(options.set ?? []).map(parseAssignment)]);
    await runTraining({ ...options, corpus, corpusOptions: corpusOptions(options), overrides });
  });
}
