import { availableParallelism } from 'node:os';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { addFileOptions } from '../corpus-options.js';
import { resolveModel } from '../models.js';
import { integer, repeated } from '../options.js';
import type { QueueOptions } from '../queue/transfer.js';
import type { InputOptions } from '../transfer/input.js';
import type { TransferJob } from '../transfer/transferrer.js';

type Options = InputOptions &
  QueueOptions &
  TransferJob['load'] &
  TransferJob['options'] & { model: string; output?: string; processes?: number };

/** Each process holds the model, and beyond this many the one that reads and writes would keep the others waiting. */
const MOST_PROCESSES = 8;

function share(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (!(value >= 0 && value <= 1)) throw new InvalidArgumentError('Give a number from 0 to 1.');
  return value;
}

async function transfer(texts: string[], options: Options): Promise<void> {
  const { device, threads, to, from, force, keep, strength, beam, alternatives } = options;
  const job: TransferJob = {
    model: resolveModel(options.model),
    load: { device, threads },
    options: { to, from, force, keep, strength, beam, alternatives },
  };
  if ((options.queue ?? options.shared ?? options.inFlight) !== undefined) {
    return (await import('../queue/transfer.js')).transferOnQueue(texts, options, job);
  }
  const [{ runTransfer }, { openPool }] = await Promise.all([
    import('../transfer/run.js'),
    import('../transfer/pool.js'),
  ]);
  const processes = options.processes ?? Math.min(MOST_PROCESSES, Math.ceil(availableParallelism() / (threads ?? 1)));
  await runTransfer(texts, options, () => openPool(job, processes));
}

export function register(program: Command): void {
  const command = program
    .command('transfer')
    .description('rewrite texts in another style')
    .argument('[text...]', 'the texts (default: each line of standard input)')
    .requiredOption('--model <model>', "a bundle's or a run's folder, or a shipped model's name")
    .option('--to <style>', 'the style to write (needed unless the model writes only one)')
    .option('--from <style>', "the texts' style (default: the model's own guess)")
    .option('--force', 'also rewrite sentences that already have the style')
    .option('--keep <phrase>', 'a word or phrase that must not change; may be repeated', repeated)
    .option('--strength <0-1>', 'how much to change (default: 0.5)', share)
    .option('--beam <width>', 'search this many rewrites of a sentence and rerank them (default: 1)', integer(1, 64))
    .option('--alternatives <n>', 'give up to n rewrites, best first, separated by tabs', integer(1, 64))
    .option('--input <file>', 'read a text, CSV, TSV or JSON Lines file, gzipped or not')
    .option('--output <file>', 'write to a file, which appears only when it is whole')
    .option('--column <column>', 'the name or number of the column to rewrite; the others are kept')
    .option('--no-header', "the table's first row is data")
    .option('--json', 'write one result object a line')
    .addOption(
      new Option('--device <device>', 'where the model runs')
        .choices(['auto', 'cpu', 'cuda', 'wasm', 'webgpu'])
        .default('auto'),
    )
    .option('--threads <n>', 'threads for one operator (default: 1)', integer(1, 256))
    .option(
      '--processes <n>',
      `processes that share a long input (default: one a core, up to ${MOST_PROCESSES})`,
      integer(1, 256),
    )
    .addOption(
      new Option('--queue <url>', 'hand --input to tst worker processes through this Redis server').conflicts([
        'device',
        'threads',
        'processes',
      ]),
    )
    .option('--shared <folder>', "with --queue, a folder that every worker sees (default: the output's)")
    .option('--in-flight <shards>', 'with --queue, the most shards under way (default: 256)', integer(1, 4096));
  addFileOptions(command).action(transfer);
}
