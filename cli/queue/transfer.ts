// tst transfer --queue. The command reads, orders and writes as it always does, and workers rewrite the batches.
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { MANIFEST_FILE, type Manifest } from '../../runtime/src/manifest.js';
import { loadModel } from '../../runtime/src/node.js';
import type { TransferResult } from '../../runtime/src/types.js';
import { counted } from '../../train/data/wording.js';
import { digest } from '../../train/evaluate/judges/cache.js';
import { lockFolder } from '../../train/loop/lock.js';
import type { InputOptions } from '../transfer/input.js';
import { runTransfer } from '../transfer/run.js';
import { checkStyles, type TransferJob, type Transferrer } from '../transfer/transferrer.js';
import { writing } from '../writing.js';
import { isHeld, publish, published } from './files.js';
import { openProducer } from './producer.js';
import { MODEL_COPY, shardFiles, type ShardTask } from './shard.js';
import type { Executor } from './task.js';

export interface QueueOptions {
  queue?: string;
  shared?: string;
  inFlight?: number;
}

const IN_FLIGHT = 256;

const finishedShards = async (folder: string): Promise<number> =>
  (await readdir(folder)).filter((name) => name.endsWith('.results.json')).length;

/** Workers get the model from the shared folder, as they may not have it, or may have another under its name. */
async function copyModel(from: string, { files }: Manifest, folder: string): Promise<void> {
  for (const name of [...Object.keys(files), MANIFEST_FILE]) {
    const path = join(folder, MODEL_COPY, name);
    await writing(path, () => mkdir(dirname(path), { recursive: true }));
    await publish(path, await readFile(join(from, name)));
  }
}

async function claim(folder: string): Promise<() => Promise<void>> {
  await writing(folder, () => mkdir(folder, { recursive: true }));
  return lockFolder(folder).catch((error: unknown) => {
    throw isHeld(error)
      ? new TstError(`The same command is already running in ${folder}. Wait for it, or stop it.`)
      : error;
  });
}

/** A shard is named for its texts, so a result from before a restart is used only for the very same texts. */
function shardedTransfer(executor: Executor, folder: string, options: TransferJob['options']): Transferrer['transfer'] {
  async function rewrite(task: ShardTask, texts: string[]): Promise<TransferResult[]> {
    const files = shardFiles(task);
    const earlier = await published<TransferResult[]>(files.results);
    if (earlier) return earlier;
    await publish(files.texts, JSON.stringify(texts));
    await executor.run(task);
    const results = await published<TransferResult[]>(files.results);
    if (!results)
      throw new TstError(`A worker wrote ${files.results}, but it is not here. Check that the folder is shared.`);
    await rm(files.texts, { force: true });
    return results;
  }

  const underWay = new Map<string, Promise<TransferResult[]>>();
  return (texts) => {
    const name = digest(texts).slice(0, 32);
    if (!underWay.has(name)) {
      underWay.set(
        name,
        rewrite({ kind: 'shard', folder, name, options }, texts).finally(() => underWay.delete(name)),
      );
    }
    return underWay.get(name)!;
  };
}

export async function transferOnQueue(
  texts: string[],
  options: InputOptions & QueueOptions & { output?: string },
  job: TransferJob,
): Promise<void> {
  const { queue, input, output, inFlight = IN_FLIGHT } = options;
  if (queue === undefined) throw new TstError('--shared and --in-flight say how a queue is used. Add --queue.');
  if (input === undefined) throw new TstError('--queue rewrites a file. Name it with --input.');
  // A damaged bundle is reported here, and not by every worker.
  const model = await loadModel(job.model, { threads: 1 });
  await model.dispose();
  const checked = checkStyles(job.options, model);

  const toFile = output !== undefined && output !== '-' && !output.startsWith('/dev/');
  const identity = digest([model.manifest, checked, resolve(input), toFile && resolve(output)]).slice(0, 16);
  const folder = resolve(options.shared ?? (toFile ? dirname(output) : '.'), `tst-shards-${identity}`);

  const executor = await openProducer(queue);
  let release: (() => Promise<void>) | undefined;
  let whole = false;
  try {
    await runTransfer(texts, options, async () => {
      release = await claim(folder);
      await copyModel(job.model, model.manifest, folder);
      const finished = await finishedShards(folder);
      if (finished > 0) console.error(`Resuming with ${counted(finished, 'shard')} done.`);
      return { concurrency: inFlight, transfer: shardedTransfer(executor, folder, checked), close: executor.close };
    });
    whole = true;
  } finally {
    await executor.close();
    await release?.();
    if (release && (whole || (await finishedShards(folder)) === 0)) {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    } else if (release) {
      console.error(`The finished shards are kept in ${folder}. The same command goes on from them.`);
    }
  }
}
