import type { Command } from 'commander';

/** Spares the user an LD_PRELOAD: a command whose `--engine` may be TensorFlow restarts with it, if it needs one. */
export function register(program: Command): void {
  program.hook('preAction', async (_, command) => {
    if (!command.options.some((option) => option.long === '--engine')) return;
    const { engine = 'auto' } = command.opts<{ engine?: string }>();
    const { hasGpuDriver, restartForTensorflow } = await import('../train/engine/tensorflow-install.js');
    if (engine === 'tensorflow' || (engine === 'auto' && hasGpuDriver())) restartForTensorflow();
  });
}
