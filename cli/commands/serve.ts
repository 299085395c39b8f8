import { availableParallelism } from 'node:os';
import { Option, type Command } from 'commander';
import { TstError } from '../../runtime/src/errors.js';
import { stopSignal } from '../child.js';
import { namedBundles, shippedModels } from '../models.js';
import { integer, repeated } from '../options.js';
import type { ServerOptions } from '../serve/server.js';

/** One core is left for HTTP. */
const PROCESSES = Math.max(1, Math.min(4, availableParallelism() - 1));

async function serve({ model = shippedModels(), ...options }: ServerOptions & { model?: string[] }): Promise<void> {
  // An unset shell variable must neither turn the token off nor open the port to every network.
  if (options.token !== undefined && !/^[!-~]+$/.test(options.token)) {
    throw new TstError(
      'The token is empty, or holds a space or a character outside ASCII. Check --token and TST_TOKEN.',
    );
  }
  if (options.host.trim() === '') throw new TstError('--host is empty. Give an address, such as 127.0.0.1.');
  const bundles = namedBundles(model);
  if (bundles.length === 0) throw new TstError('There is no model to serve. Name one with --model.');
  const { startServer } = await import('../serve/server.js');
  const server = await startServer(bundles, options);
  const stopped = stopSignal();
  // A log's reader that has gone must not take the service with it.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  if (!server.isLoopback && options.token === undefined) {
    console.error('warning: Anyone who can reach this port can use the models. Set TST_TOKEN to require a token.');
  }
  console.error(`Serving ${bundles.map(({ name }) => name).join(', ')}. Ctrl-C stops.`);
  console.log(server.url);
  await stopped;
  console.error('Finishing the requests under way.');
  await server.close();
}

export function register(program: Command): void {
  program
    .command('serve')
    .description('serve models over HTTP, beside the playground')
    .option('--model <model>', 'a model to serve; may be repeated (default: the shipped models)', repeated)
    .option('--port <n>', 'the port; 0 takes a free one', integer(0, 65_535), 8080)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .addOption(new Option('--token <token>', 'require this bearer token').env('TST_TOKEN'))
    .option('--max-body <bytes>', 'the largest request', integer(1, 2 ** 28), 2 ** 18)
    .option('--max-queue <texts>', 'the most texts that may wait or be worked on', integer(1), 4096)
    .option('--processes <n>', 'processes that run the models', integer(1, 256), PROCESSES)
    .option('--threads <n>', 'threads in each process', integer(1, 256), 1)
    .addOption(
      new Option('--device <device>', 'where the models run').choices(['auto', 'cpu', 'cuda', 'wasm']).default('auto'),
    )
    .option('--no-playground', 'serve no page, and so no model files')
    .action(serve);
}
