import type { Command } from 'commander';
import type { ExportRequest } from '../train/export.js';

export function register(program: Command): void {
  program
    .command('export')
    .description("Turn a run's best checkpoint into a bundle that @tst/runtime loads.")
    .argument('<run>', "a run's folder, a checkpoint's file or a shipped model's name")
    .requiredOption('--out <folder>', 'where to write the bundle')
    .option('--int8', 'store the weights in 8 bits: a quarter of the download')
    .option('--weights <file>', 'also write a half-precision checkpoint, to export or fine-tune from later')
    .action(async (run: string, options: ExportRequest) => {
      const { runExport } = await import('../train/export.js');
      await runExport(run, options);
    });
}
