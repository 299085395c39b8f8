// The process in which the server's models run.
import { loadModel } from '../../runtime/src/node.js';
import type { Model } from '../../runtime/src/types.js';
import { answerCalls } from '../child.js';
import type { InferenceAnswer, InferenceCall } from './inference.js';

const models = new Map<string, Model>();

answerCalls(async ({ folder, load, options, texts }: InferenceCall): Promise<InferenceAnswer> => {
  if (!models.has(folder)) models.set(folder, await loadModel(folder, load));
  const model = models.get(folder)!;
  const results = await (options ? model.transfer(texts, options) : model.classify(texts));
  return { results, device: model.device, bytes: process.memoryUsage.rss() };
});
