// Shows a run's progress on standard error: a bar on a terminal, and plain lines elsewhere.
import progress from 'cli-progress';
import type { Reporter, StepEvent, ValidationEvent } from '../../train/loop/types.js';

const PLAIN_LINE_SECONDS = 15;

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function stepLine({ stage, step, losses, sentencesPerSecond, secondsLeft }: StepEvent): string {
  const left = secondsLeft === undefined ? [] : [`${duration(secondsLeft)} left`];
  const parts = Object.entries(losses).map(([name, value]) => `${name} ${value.toFixed(3)}`);
  return [...left, `${stage}, step ${step}`, `${sentencesPerSecond} sentences/s`, parts.join(' ')].join(' | ');
}

function validationLines({ step, accuracy, selfBleu, bleu, copied, best, samples }: ValidationEvent): string[] {
  const figures = [
    `accuracy ${accuracy.toFixed(1)}`,
    `self-BLEU ${selfBleu.toFixed(1)}`,
    ...(bleu === undefined ? [] : [`BLEU ${bleu.toFixed(1)}`]),
    `copied ${copied.toFixed(1)}%`,
  ];
  return [
    `dev at step ${step}: ${figures.join(', ')}${best ? ' (best so far)' : ''}`,
    ...samples.flatMap(({ to, source, output }) => [`    ${source}`, `  > ${output}  [${to}]`]),
  ];
}

/** A corpus's text could otherwise give the terminal commands. */
const printable = (line: string): string => line.replace(/[^\P{Cc}\n]/gu, ' ');

export function openDisplay(): { report: Reporter; close(): void } {
  const bar = process.stderr.isTTY
    ? new progress.SingleBar(
        { format: '{bar} {percentage}% | {line}', barsize: 16, clearOnComplete: true, linewrap: null },
        progress.Presets.shades_classic,
      )
    : undefined;
  let shown = { seconds: -Infinity, stage: '' };
  let estimated = false;
  const print = (...lines: string[]): void => {
    bar?.stop();
    console.error(lines.map(printable).join('\n'));
  };

  function showStep(event: StepEvent): void {
    if (!estimated && event.stage !== 'classifier' && event.secondsLeft) {
      print(`Estimated time left: ${duration(event.secondsLeft)}. --minutes sets another length.`);
      estimated = true;
    }
    if (bar?.isActive) bar.update(event.fraction, { line: stepLine(event) });
    else if (bar) bar.start(1, event.fraction, { line: stepLine(event) });
    else if (event.stage !== shown.stage || event.seconds - shown.seconds >= PLAIN_LINE_SECONDS) {
      print(`${Math.floor(100 * event.fraction)}% | ${stepLine(event)}`);
      shown = event;
    }
  }

  return {
    report(event) {
      if (event.type === 'step') showStep(event);
      else if (event.type === 'validation') print(...validationLines(event));
      else print(event.type === 'warning' ? `warning: ${event.text}` : event.text);
    },
    close: () => bar?.stop(),
  };
}
