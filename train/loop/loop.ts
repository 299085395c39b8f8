// The training loop: the classifier, then the method's warm-up, then its main stage.
import { Fluency } from '../../runtime/src/decode/fluency.js';
import type { Values } from '../../runtime/src/decode/graph.js';
import { weightsOnly, type Checkpoint, type Figures } from '../checkpoint/checkpoint.js';
import { classifierStep } from '../classifier.js';
import type { Engine } from '../engine/engine.js';
import type { Step } from '../method.js';
import { storeNetwork } from '../network.js';
import { Random } from '../random.js';
import { Meter } from './meter.js';
import type { Prepared } from './prepare.js';
import type { RunFolder } from './run-folder.js';
import { Schedule } from './schedule.js';
import type { Outcome, Reporter, Stage, StepEvent, ValidationEvent } from './types.js';
import { validator } from './validate.js';

const [REPORT_SECONDS, SAVE_SECONDS] = [2, 60];

export interface LoopOptions {
  engine: Engine;
  run: RunFolder;
  report: Reporter;
  /** When the command began and when it must end, in seconds of `performance.now()`. */
  started: number;
  deadline?: number;
  /** The figures of the best checkpoint that the folder already holds. */
  best?: Figures;
  signal?: AbortSignal;
}

const now = (): number => performance.now() / 1000;
const allFinite = (tensors: Values): boolean =>
  Object.values(tensors).every(
    ({ data }) => !data.includes(NaN) && !data.includes(Infinity) && !data.includes(-Infinity),
  );

export async function loop(prepared: Prepared, options: LoopOptions): Promise<Outcome> {
  const { method, config, corpus, start } = prepared;
  const { engine, run, report, signal } = options;
  const store = engine.store(start.tensors);
  const network = storeNetwork(store, method.rewriter(config.model));
  const session = { ...prepared, store, network, fluency: Fluency.parse(start.fluency) };
  const { warmUp, main } = method.steps(session);
  const steps: Record<Stage, Step> = { classifier: classifierStep(session), 'warm-up': warmUp, main };
  const validate = validator(session, corpus);

  const progress = structuredClone(start.progress);
  const schedule = new Schedule(config, progress, options.deadline);
  const meter = new Meter();
  let { best } = options;
  let savedAt = now();

  const moment = (stage: Stage): Pick<StepEvent, 'step' | 'seconds' | 'stage'> => ({
    step: Object.values(progress.steps).reduce((sum, count) => sum + count),
    seconds: start.progress.seconds + now() - options.started,
    stage,
  });
  const record = async (event: StepEvent | ValidationEvent): Promise<void> => {
    report(event);
    await run.log(event);
  };
  const checkpoint = (tensors: Values, validation?: Figures): Checkpoint => {
    Object.assign(progress, { seconds: moment('main').seconds, logBytes: run.logBytes });
    return { ...start, progress, tensors, validation };
  };
  const diverged = (what: string): Outcome => {
    const advice = 'Lower training.warmUpRate and training.mainRate with --set, and add --resume';
    report({
      type: 'warning',
      text: `Training stopped at step ${moment('main').step}: ${what} is not finite. ${advice}.`,
    });
    return { end: 'diverged', best, progress };
  };

  async function validateAndKeep(stage: Stage, tensors: Values): Promise<Figures> {
    const { samples, ...figures } = await validate(progress.fraction);
    const isBest = !best || figures.score >= best.score;
    await record({ type: 'validation', ...moment(stage), ...figures, best: isBest, samples });
    // An untrained model also writes the same for every input, which is no news until the run is over.
    if (figures.collapsed && (!isBest || progress.fraction === 1)) {
      const advice = isBest ? 'Train for longer, or on more text' : 'The best checkpoint is kept';
      report({
        type: 'warning',
        text: `The model has collapsed: it gives nearly every input the same output. ${advice}.`,
      });
    }
    if (isBest) {
      await run.write('best', checkpoint(weightsOnly(tensors), figures));
      best = figures;
    }
    return figures;
  }

  while (progress.fraction < 1) {
    const { stage, learningRate } = schedule;
    const index = progress.steps[stage];
    const round = (): number => Math.floor(progress.fraction * config.validation.times + 1e-9);
    const [roundBefore, began] = [round(), now()];

    const result = await steps[stage]({ index, learningRate, random: new Random(config.seed, stage, index) });
    const broken = Object.keys(result.losses).find((name) => !Number.isFinite(result.losses[name]));
    if (broken) return diverged(`the ${stage} stage's ${broken === 'loss' ? 'loss' : `${broken} loss`}`);
    meter.add(result, now() - began);
    schedule.advance();

    const [validates, stageEnds, stops] = [round() > roundBefore, schedule.stage !== stage, signal?.aborted];
    if (validates || stageEnds || meter.age > REPORT_SECONDS) {
      const { stepSeconds } = meter;
      const megabytes = Math.round(process.memoryUsage.rss() / 2 ** 20);
      const pace = {
        learningRate,
        fraction: progress.fraction,
        secondsLeft: schedule.secondsLeft,
        stepSeconds,
        megabytes,
      };
      await record({ type: 'step', ...moment(stage), ...meter.take(), ...pace });
    }
    if (validates || stageEnds || stops || now() - savedAt > SAVE_SECONDS) {
      const [tensors, pausedAt] = [store.read(), now()];
      if (!allFinite(tensors)) return diverged('a weight');
      await run.write('last', checkpoint(tensors, validates ? await validateAndKeep(stage, tensors) : undefined));
      savedAt = now();
      if (validates) schedule.reserve = 1.5 + 2 * (savedAt - pausedAt);
    }
    if (stops && progress.fraction < 1) return { end: 'interrupted', best, progress };
  }
  if (!best) await validateAndKeep(schedule.stage, store.read());
  return { end: 'finished', best, progress };
}
