import type { Command } from 'commander';
import { namedBundles, shippedModels } from '../models.js';
import { repeated } from '../options.js';

async function playground({ model = shippedModels(), out }: { model?: string[]; out: string }): Promise<void> {
  const [{ playgroundSite }, { writeSite }] = await Promise.all([
    import('../playground/site.js'),
    import('../playground/write.js'),
  ]);
  await writeSite(playgroundSite(namedBundles(model)), out);
  console.error(`Wrote the playground to ${out}. Put that folder on any static host.`);
}

export function register(program: Command): void {
  program
    .command('playground')
    .description('write the playground as a static site')
    .requiredOption('--out <folder>', 'where to write it')
    .option('--model <model>', 'a model to offer; may be repeated (default: the shipped models)', repeated)
    .action(playground);
}
