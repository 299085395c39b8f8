import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('export')
    .description("Turn a run's best checkpoint into a bundle that @tst/runtime loads.")
    .argument('<run>', "a run's folder, a checkpoint's file or a shipped model's name")
    .requiredOption('--out <folder>', 'where to write the bundle')
    .option('--int8', 'store the weights in 8 bits: a quarter of the download')
    .option('--weights <file>', 'also write a half-precision checkpoint, to export or fine-tune from later')
    .action(async (run: string, options: { out: string; int8?: boolean; weights?: string }) => {
      const { readCheckpoint, weightsOnly, writeCheckpoint } = await import('../../train/checkpoint/checkpoint.js');
      const { locateCheckpoint } = await import('../../train/checkpoint/locate.js');
      const { exportBundle } = await import('../../export/export.js');
      let checkpoint = await readCheckpoint(locateCheckpoint(run));
      if (options.weights !== undefined) {
        await writeCheckpoint(
          options.weights,
          { ...checkpoint, tensors: weightsOnly(checkpoint.tensors) },
          { half: true },
        );
        // The bundle is made from the rounded weights, so that the file gives exactly this bundle again.
        checkpoint = await readCheckpoint(options.weights);
      }
      const { files } = await exportBundle(checkpoint, options.out, options);
      const megabytes = Object.values(files).reduce((sum, { bytes }) => sum + bytes, 0) / 1e6;
      console.error(`Wrote a bundle of ${megabytes.toFixed(1)} MB.`);
      console.log(options.out);
    });
}
