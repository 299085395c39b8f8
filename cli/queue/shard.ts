import { join } from 'node:path';
import { TstError } from '../../runtime/src/errors.js';
import { loadModel } from '../../runtime/src/node.js';
import type { Model } from '../../runtime/src/types.js';
import type { TransferJob } from '../transfer/transferrer.js';
import { publish, published } from './files.js';
import type { Machine } from './task.js';

export interface ShardTask {
  kind: 'shard';
  /** Holds a copy of the model, and the shards. It is named for the model's content, among other things. */
  folder: string;
  /** A digest of the shard's texts. */
  name: string;
  options: TransferJob['options'];
}

export const MODEL_COPY = 'model';

export const shardFiles = ({ folder, name }: ShardTask): { texts: string; results: string } => ({
  texts: join(folder, `${name}.texts.json`),
  results: join(folder, `${name}.results.json`),
});

/** The model stays loaded from one shard to the next. */
let loaded: { folder: string; model: Model } | undefined;

export async function rewriteShard(task: ShardTask, { device, threads }: Machine): Promise<void> {
  const files = shardFiles(task);
  // The texts are removed only after the results exist, so they are read first.
  const texts = await published<string[]>(files.texts);
  if (await published(files.results)) return;
  if (!texts) throw new TstError(`${files.texts} is missing. Run the command again.`);
  if (loaded?.folder !== task.folder) {
    const model = await loadModel(join(task.folder, MODEL_COPY), { device, threads });
    await loaded?.model.dispose();
    loaded = { folder: task.folder, model };
  }
  await publish(files.results, JSON.stringify(await loaded.model.transfer(texts, task.options)));
}
