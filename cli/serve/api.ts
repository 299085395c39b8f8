import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { TstError } from '../../runtime/src/errors.js';
import { readSettings } from '../../runtime/src/model/settings.js';
import { figure, listed, quoted } from '../../train/data/wording.js';
import { checkShape } from '../shape.js';
import type { Batcher } from './batcher.js';
import { Refusal } from './failures.js';
import type { Inference, ServedModel, Work } from './inference.js';
import { classifyRequest, transferRequest, type health, type modelList } from './schemas.js';

function chooseModel(models: ServedModel[], name?: string, to?: string): ServedModel {
  const fits = models.filter((model) =>
    name === undefined
      ? models.length === 1 || model.manifest.targets.some((style) => style === to)
      : model.name === name,
  );
  if (fits.length === 1) return fits[0];
  const cause = name === undefined ? 'Name the model in "model"' : `There is no model ${quoted(name)}`;
  throw new TstError(`${cause}. Choose from: ${listed(models.map((model) => model.name))}.`);
}

/** Adds /transfer, /classify, /models and /health. */
export function addApi(app: FastifyInstance, inference: Inference, batcher: Batcher<Work>, maxQueue: number): void {
  const { models } = inference;

  async function answer({ socket }: FastifyRequest, work: Work, text: string | string[]): Promise<unknown> {
    const texts = Array.isArray(text) ? text : [text];
    if (texts.length > maxQueue) {
      throw new Refusal(
        413,
        `A request may hold ${figure(maxQueue)} texts. Send fewer at a time, or raise --max-queue.`,
      );
    }
    if (batcher.pending + texts.length > maxQueue) {
      throw new Refusal(429, 'The queue is full. Try again shortly.', { 'retry-after': '1' });
    }
    const results = await batcher.submit(work, texts, () => socket.destroyed);
    return Array.isArray(text) ? results : results[0];
  }

  app.post('/transfer', async (request) => {
    const { text, model, ...options } = checkShape(transferRequest, request.body, 'the body');
    const { folder, manifest } = chooseModel(models, model, options.to);
    // The runtime's own check of the styles, before the request takes a place in the queue.
    readSettings(options, manifest);
    return answer(request, { folder, options }, text);
  });

  app.post('/classify', async (request) => {
    const { text, model } = checkShape(classifyRequest, request.body, 'the body');
    return answer(request, { folder: chooseModel(models, model).folder }, text);
  });

  app.get('/models', async (): Promise<z.infer<typeof modelList>> =>
    models.map(({ name, device, manifest: { method, styles, targets } }) => ({
      name,
      method,
      styles: [...styles],
      targets: [...targets],
      device,
    })),
  );

  app.get('/health', async (): Promise<z.infer<typeof health>> => ({
    status: 'ok',
    pending: batcher.pending,
    ...batcher.done,
    megabytes: Math.round((process.memoryUsage.rss() + inference.bytes()) / 2 ** 20),
  }));
}
