import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findTensorflow, tensorflowEnvironment } from '../../../train/engine/tensorflow-install.js';
import { alternate, ours, peer, type Contender } from './contender.js';
import { demand, median, printTable, shown, sum } from './figures.js';
import type { Setting } from './setting.js';

const STAGES = ['warm-up', 'main'];
/** Of each style. A step takes as long whatever the corpus's size, and every contender must load it. */
const SENTENCES = 15_000;

function slice({ corpus, folder, size }: Setting): string {
  const path = join(folder, 'corpus');
  mkdirSync(path, { recursive: true });
  for (const split of ['train', 'dev'] as const) {
    corpus.texts[split].forEach((texts, style) => {
      const every = Math.ceil(texts.length / (SENTENCES * Math.min(1, size)));
      writeFileSync(
        join(path, `${split}.${corpus.styles[style]}`),
        texts.filter((_, at) => at % every === 0).join('\n'),
      );
    });
  }
  return path;
}

async function trainer(request: object, engine: string, threads: number, steps: number): Promise<Contender> {
  const started = ours('trainer', engine === 'tensorflow' ? tensorflowEnvironment() : process.env);
  await started.call('load', { request, engine, threads, steps });
  return started;
}

/** For each stage and contender, the medians of its rounds. The contenders are stopped. */
async function race(contenders: (Contender | undefined)[], rounds: number, jitRounds = 0) {
  const stages = [];
  for (const stage of STAGES) {
    const tasks = contenders.map((one) => async () => one?.call('train', { stage }));
    // JavaScript takes dozens of steps to reach its speed. The other contenders spend their time in native code.
    for (let round = 0; round < jitRounds; round++) await tasks[0]();
    const results = await alternate(rounds, tasks);
    const medianOf = (list, key: string) => median(list.map((result) => result?.[key] ?? NaN));
    stages.push(
      results.map((list) => ({ ...list[0], seconds: medianOf(list, 'seconds'), updating: medianOf(list, 'updating') })),
    );
  }
  await Promise.all(contenders.map((one) => one?.stop()));
  return stages;
}

/** The `fast` preset, from the model's own weights, on both engines and in PyTorch. */
export async function training(setting: Setting): Promise<void> {
  const { python, cores, rounds, rate } = setting;
  const request = { corpus: slice(setting), init: setting.checkpointPath };
  const steps = Math.ceil(5 * setting.size);
  const [rows, rates]: string[][][] = [[], []];
  let gap = 0;
  for (const threads of cores) {
    const eager = findTensorflow() && threads === cores.at(-1);
    const [onnx, tensorflow] = await Promise.all([
      trainer(request, 'onnx', threads, steps),
      eager ? trainer(request, 'tensorflow', threads, steps) : undefined,
    ]);
    const recorded = await onnx.call('record', { path: join(setting.folder, 'start.safetensors') });
    const torch = python ? peer(python, threads) : undefined;
    await torch?.call('load', { ...recorded.load, threads });
    await torch?.call('prepare', recorded.prepare);

    const stages = await race([onnx, tensorflow, torch], rounds, Math.ceil(6 * setting.size));
    const { sentences } = stages[0][0];
    const row = (name: string, count: number, [own, ...others]: number[]) => {
      const speeds = [own, ...others].map((seconds) => shown(count / seconds));
      rows.push([name, String(threads), ...speeds, ...others.map((seconds) => shown(seconds / own, 2))]);
    };
    const secondsOf = (results) => results.map(({ seconds }) => seconds);
    STAGES.forEach((stage, at) => row(`A ${stage} step`, sentences, secondsOf(stages[at])));
    const both = (key: string) => [0, 1, 2].map((who) => sum(stages.map((results) => results[who][key])));
    row('One of each', 2 * sentences, both('seconds'));
    row('Their updates alone', 2 * sentences, both('updating'));
    const achieved = sum(Object.values(recorded.flops)) / both('updating')[0] / 1e9;
    if (threads === 1) rates.push([shown(achieved, 1), shown((100 * achieved) / rate)]);
    for (const [own, , theirs] of stages) {
      theirs.losses?.forEach((loss: number, at: number) => (gap = Math.max(gap, Math.abs(loss / own.losses[at] - 1))));
    }
  }
  const [[achieved, share]] = rates;
  printTable(
    'Training `fast`, in sentences a second',
    ['Work', 'Threads', 'onnx', 'tensorflow', 'PyTorch', 'Times tensorflow', 'Times PyTorch'],
    rows,
    `On one thread an update does ${achieved} GFLOPS of needed products, which is ${share}% of the machine's rate.` +
      (python ? ` PyTorch's losses differ from ours by at most a relative ${gap.toExponential(0)}.` : ''),
  );
  demand(gap < 1e-3, "PyTorch's losses are not ours. Bring tests/bench/peer.py into line with train/sast.");
}

/** The other methods and presets, from their first weights. */
export async function methods(setting: Setting): Promise<void> {
  const threads = setting.cores.at(-1)!;
  const steps = Math.ceil(2 * setting.size);
  const rows = [];
  for (const [method, preset] of [
    ['sast', 'small'],
    ['cae', 'fast'],
  ]) {
    const request = { corpus: slice(setting), method, preset };
    const contenders = await Promise.all([
      trainer(request, 'onnx', threads, steps),
      findTensorflow() ? trainer(request, 'tensorflow', threads, steps) : undefined,
    ]);
    const stages = await race(contenders, Math.min(3, setting.rounds));
    stages.forEach(([onnx, eager], at) => {
      const speeds = [onnx, eager].map(({ seconds }) => shown(onnx.sentences / seconds));
      rows.push([
        `${method} ${preset}, ${STAGES[at]}`,
        String(threads),
        ...speeds,
        shown(eager.seconds / onnx.seconds, 2),
      ]);
    });
  }
  printTable(
    'Other training, in sentences a second',
    ['Step', 'Threads', 'onnx', 'tensorflow', 'Times tensorflow'],
    rows,
  );
}

/** How much of a finished run was spent in steps, from its log. */
export function share(run: string): void {
  const events = readFileSync(join(run, 'log.jsonl'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const steps = events.filter(({ type }) => type === 'step');
  // The count starts again when a run is resumed.
  const inSteps = sum(
    steps.map(({ stepSeconds }, at) => (steps[at + 1]?.stepSeconds >= stepSeconds ? 0 : stepSeconds)),
  );
  const { seconds } = events.at(-1);
  const peak = Math.max(...steps.map(({ megabytes }) => megabytes));
  printTable(
    'A whole run',
    ['Seconds', 'In steps', 'Share', 'Peak MB'],
    [[shown(seconds), shown(inSteps), `${shown((100 * inSteps) / seconds)}%`, shown(peak)]],
  );
}
