import { TstError } from '../../runtime/src/errors.js';
import { loadModel } from '../../runtime/src/node.js';
import type { Device, LoadOptions, TransferOptions, TransferResult } from '../../runtime/src/types.js';
import { labelKey } from '../../train/data/styles.js';
import { quoted } from '../../train/data/wording.js';

/** Turns a batch of texts into their results, in order, wherever the work is done. */
export interface Transferrer {
  /** How many batches it can work on at once. */
  readonly concurrency: number;
  transfer(texts: string[]): Promise<TransferResult[]>;
  close(): Promise<void>;
}

/** All that rewriting needs but the texts. It is plain data, so it can be sent to another process. */
export interface TransferJob {
  /** The bundle's folder. */
  model: string;
  load: Pick<LoadOptions, 'device' | 'threads'>;
  options: Omit<TransferOptions, 'signal'>;
}

/** The job's options with the styles spelt as the model spells them, or an error in the command's own terms. */
export function checkStyles(
  options: TransferJob['options'],
  { styles, targets }: { styles: readonly string[]; targets: readonly string[] },
): TransferJob['options'] {
  const find = (flag: string, name: string, among: readonly string[]): string => {
    const found = among.includes(name) ? name : among.find((style) => labelKey(style) === labelKey(name));
    if (found === undefined)
      throw new TstError(
        `This model cannot rewrite ${flag} ${quoted(name)}. Give --${flag} one of: ${among.join(', ')}.`,
      );
    return found;
  };
  if (options.to === undefined && targets.length > 1)
    throw new TstError(`Name the style to write with --to: one of ${targets.join(', ')}.`);
  const to = find('to', options.to ?? targets[0], targets);
  const from = options.from === undefined ? undefined : find('from', options.from, styles);
  if (from === to)
    throw new TstError(
      `--from and --to are both ${quoted(to)}. Name two styles, or add --force to rewrite text in its own style.`,
    );
  return { ...options, to, from };
}

/** Rewrites in this process. */
export async function openLocal(job: TransferJob): Promise<Transferrer & { device: Device }> {
  const model = await loadModel(job.model, job.load);
  try {
    const options = checkStyles(job.options, model);
    return {
      device: model.device,
      concurrency: 1,
      transfer: (texts) => model.transfer(texts, options),
      close: () => model.dispose(),
    };
  } catch (error) {
    await model.dispose();
    throw error;
  }
}
