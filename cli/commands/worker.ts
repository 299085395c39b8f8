import { Option, type Command } from 'commander';
import { stopSignal } from '../child.js';
import { integer } from '../options.js';
import type { WorkerOptions } from '../queue/worker.js';

async function work(options: WorkerOptions): Promise<void> {
  const { startWorker } = await import('../queue/worker.js');
  const stopped = stopSignal();
  const stop = await startWorker(options);
  process.stderr.on('error', () => {});
  await stopped;
  await stop();
  // While Redis is away, BullMQ's own connection would go on trying to reach it.
  process.exit();
}

export function register(program: Command): void {
  program
    .command('worker')
    .description('do the work that tst sweep and tst transfer put on a queue')
    .requiredOption('--queue <url>', 'the Redis server, such as redis://127.0.0.1:6379')
    .option('--jobs <n>', 'jobs at a time, each in a process of its own', integer(1, 256), 1)
    .option('--threads <n>', 'CPU threads for each job', integer(1, 256), 1)
    .addOption(new Option('--engine <name>', 'what trains').choices(['auto', 'onnx', 'tensorflow']).default('auto'))
    .addOption(
      new Option('--device <device>', 'what rewrites shards').choices(['auto', 'cpu', 'cuda', 'wasm']).default('auto'),
    )
    .option(
      '--stall-seconds <n>',
      "after this long without a sign of life, a worker's job goes to another",
      integer(1, 3600),
      30,
    )
    .action(work);
}
