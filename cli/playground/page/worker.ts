import { loadModel, type Model } from '../../../runtime/src/browser.js';
import { reasonOf } from '../../../runtime/src/checks.js';
import type { Answer, Job, Reply } from './messages.js';

let latest: { id: number; controller: AbortController } | undefined;
let loaded: { key: string; model: Promise<Model> } | undefined;

const reply = (message: Reply): void => postMessage(message);

/** One model is held at a time. One that failed to load is forgotten, so that the next job tries again. */
function modelFor({ url, device }: Job): Promise<Model> {
  const key = `${device} ${url}`;
  if (loaded?.key === key) return loaded.model;
  loaded?.model.then((old) => old.dispose()).catch(() => {});
  const model = loadModel(url, {
    device,
    onProgress: (progress) => {
      if (loaded?.key === key) reply({ id: latest!.id, downloaded: progress.loaded / progress.total });
    },
  });
  model.catch(() => loaded?.model === model && (loaded = undefined));
  loaded = { key, model };
  return model;
}

async function answer(job: Job, signal: AbortSignal): Promise<Answer> {
  const model = await modelFor(job);
  const start = performance.now();
  const result = await model.transfer(job.text, { ...job.options, signal });
  const fallbacks = model.fallbacks.map(({ device, reason }) => `Not on ${device}: ${reason}.`);
  return { result, device: model.device, fallbacks, milliseconds: performance.now() - start };
}

addEventListener('message', async ({ data: job }: MessageEvent<Job>) => {
  latest?.controller.abort();
  const { id, controller } = (latest = { id: job.id, controller: new AbortController() });
  try {
    reply({ id, answer: await answer(job, controller.signal) });
  } catch (error) {
    if (!controller.signal.aborted) reply({ id, error: reasonOf(error) });
  }
});
