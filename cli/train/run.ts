import { join } from 'node:path';
import { exportBundle } from '../../export/export.js';
import { readCheckpoint } from '../../train/checkpoint/checkpoint.js';
import { RUN_FILES } from '../../train/checkpoint/locate.js';
import { train } from '../../train/loop/train.js';
import type { TrainRequest } from '../../train/loop/types.js';
import { openDisplay } from './display.js';

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** Trains with progress on the terminal, exports the best checkpoint, and sets the exit code. */
export async function runTraining(request: TrainRequest): Promise<void> {
  const display = openDisplay();
  const stop = new AbortController();
  // A terminal that was closed takes no more output, and the checkpoint must still be saved.
  process.stderr.on('error', () => {});
  for (const name of Object.keys(EXIT_CODES)) {
    // npm passes a terminal's Ctrl-C on, so one key press can arrive twice. Later signals must not cut the save short.
    process.on(name, () => {
      if (!stop.signal.aborted) display.report({ type: 'note', text: 'Saving a checkpoint before stopping.' });
      stop.abort(name);
    });
  }
  const model = join(request.out, RUN_FILES.model);
  const finish = async (best: string): Promise<void> => void (await exportBundle(await readCheckpoint(best), model));
  const { end, best } = await train({
    ...request,
    started: 0,
    signal: stop.signal,
    report: display.report,
    finish,
  }).finally(display.close);

  if (end === 'interrupted') {
    console.error('Saved. Run the same command with --resume to go on.');
    process.exitCode = EXIT_CODES[stop.signal.reason as keyof typeof EXIT_CODES];
    return;
  }
  if (end === 'diverged') process.exitCode = 1;
  if (!best) return;
  console.error(
    `Exported the best checkpoint (dev accuracy ${best.accuracy.toFixed(1)}, self-BLEU ${best.selfBleu.toFixed(1)}).`,
  );
  console.log(model);
}
