// Fits the stages and the learning rate into a number of steps or of minutes.
import type { Progress } from '../checkpoint/checkpoint.js';
import { CLASSIFIER_RATE } from '../classifier.js';
import type { CommonSettings } from '../config/schema.js';
import type { Stage } from './types.js';

/** The most of a timed run that the classifier may take. */
const CLASSIFIER_SHARE = 0.1;
/** Under the linear schedule the rate rises over this share of the run, and ends at this share of the main rate. */
const [RISE, LAST_RATE] = [0.01, 0.02];
/** For the estimate: the first steps mostly compile graphs, and a main step costs about this many warm-up steps. */
const [COMPILING_STEPS, MAIN_COST] = [15, 2];

const seconds = (): number => performance.now() / 1000;

export class Schedule {
  /** Seconds to keep for the last validation, checkpoint and export. The loop raises it as it learns what they take. */
  reserve: number;
  /** When this process took up the rewriter's stages, and how far they had come. */
  private origin?: { time: number; fraction: number };
  /** The same, for the step from which the pace is measured. */
  private paceFrom?: { time: number; fraction: number };
  private taken = 0;
  private readonly classifierDeadline: number;

  /** `deadline` is in seconds of `performance.now()`. Without it the run lasts `training.steps`. */
  constructor(
    private readonly settings: CommonSettings,
    private readonly progress: Progress,
    private readonly deadline?: number,
  ) {
    const left = deadline === undefined ? Infinity : deadline - seconds();
    this.classifierDeadline = seconds() + CLASSIFIER_SHARE * left;
    this.reserve = Math.min(5, 0.2 * left);
    if (deadline === undefined) progress.fraction = Math.min(1, this.rewriterSteps / settings.training.steps);
  }

  get stage(): Stage {
    const { classifierDone, fraction, steps } = this.progress;
    if (!classifierDone) return 'classifier';
    const { warmUpShare } = this.settings.training;
    return steps.main === 0 && (fraction < warmUpShare || warmUpShare === 1) ? 'warm-up' : 'main';
  }

  get learningRate(): number {
    const { warmUpShare, warmUpRate, mainRate, schedule } = this.settings.training;
    const { fraction, steps } = this.progress;
    if (this.stage === 'classifier') {
      const done = steps.classifier / this.classifierSteps;
      return CLASSIFIER_RATE * Math.min(1, 2 * (1 - done));
    }
    if (schedule === 'constant') return this.stage === 'main' ? mainRate : warmUpRate;
    const rise = Math.min(1, 0.1 + fraction / RISE);
    if (this.stage === 'main')
      return rise * mainRate * Math.max(LAST_RATE, Math.min(1, (1 - fraction) / (1 - warmUpShare)));
    // The warm-up holds its rate for its first half, and then eases down to the next stage's.
    const next = warmUpShare === 1 ? LAST_RATE * warmUpRate : mainRate;
    return rise * (warmUpRate + (next - warmUpRate) * Math.max(0, (2 * fraction) / warmUpShare - 1));
  }

  get secondsLeft(): number | undefined {
    if (this.deadline !== undefined) return Math.max(0, this.deadline - seconds());
    const { fraction } = this.progress;
    if (!this.paceFrom || seconds() - this.paceFrom.time < 1) return undefined;
    // The work that is done and that is left, in warm-up steps.
    const work = (at: number): number => at + (MAIN_COST - 1) * Math.max(0, at - this.settings.training.warmUpShare);
    const done = work(fraction) - work(this.paceFrom.fraction);
    return done > 0 ? ((seconds() - this.paceFrom.time) * (work(1) - work(fraction))) / done : undefined;
  }

  /** Counts a step of the current stage. */
  advance(): void {
    const { progress, stage } = this;
    progress.steps[stage]++;
    if (stage === 'classifier') {
      progress.classifierDone =
        progress.steps.classifier >= this.classifierSteps || seconds() > this.classifierDeadline;
      return;
    }
    this.origin ??= { time: seconds(), fraction: progress.fraction };
    if (this.deadline === undefined) {
      progress.fraction = Math.min(1, this.rewriterSteps / this.settings.training.steps);
      if (++this.taken === COMPILING_STEPS) this.paceFrom = { time: seconds(), fraction: progress.fraction };
      return;
    }
    const span = this.deadline - this.reserve - this.origin.time;
    const share = span > 0 ? Math.min(1, (seconds() - this.origin.time) / span) : 1;
    progress.fraction = share === 1 ? 1 : Math.max(progress.fraction, 1 - (1 - this.origin.fraction) * (1 - share));
  }

  private get rewriterSteps(): number {
    return this.progress.steps['warm-up'] + this.progress.steps.main;
  }

  private get classifierSteps(): number {
    const { classifier, training } = this.settings;
    return this.deadline === undefined ? Math.min(classifier.steps, training.steps) : classifier.steps;
  }
}
