import { counted } from '../../train/data/wording.js';
import { readInput, type InputOptions } from './input.js';
import { openOutput, type Output } from './output.js';
import { pump } from './pump.js';
import type { Transferrer } from './transferrer.js';

async function writeAll(
  batches: ReturnType<typeof readInput>,
  transferrer: Transferrer,
  output: Output,
  showProgress: boolean,
): Promise<void> {
  let done = 0;
  try {
    await pump(batches, transferrer, async (text, count) => {
      await output.write(text);
      if (showProgress) process.stderr.write(`${counted((done += count), 'text')} done\r`);
    });
    await output.commit();
  } catch (error) {
    // A reader that has seen enough, such as `head`, is no failure.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  } finally {
    if (done > 0) process.stderr.write('\n');
    await output.close();
  }
}

/** Rewrites the command's input to its output. */
export async function runTransfer(
  texts: string[],
  options: InputOptions & { output?: string },
  open: () => Promise<Transferrer>,
): Promise<void> {
  const batches = readInput(texts, { ...options, onNote: (note) => console.error(`warning: ${note}`) });
  const transferrer = await open();
  try {
    const typed = texts.length === 0 && options.input === undefined && process.stdin.isTTY;
    if (typed) console.error('Type a text and press Enter. Ctrl-D ends.');
    const showProgress = options.output !== undefined && options.output !== '-' && !typed && process.stderr.isTTY;
    await writeAll(batches, transferrer, await openOutput(options.output), showProgress);
  } finally {
    await transferrer.close();
  }
}
