// What must stay the same for a run to go on.
import { TstError } from '../../runtime/src/errors.js';
import type { Description, Progress } from '../checkpoint/checkpoint.js';
import { flatten } from '../config/resolve.js';

/** These settings may change in mid-run. */
const FREE = /^(training|validation|rerank)\./;

function difference(saved: Description, asked: Pick<Description, 'styles' | 'corpus'>): string | undefined {
  const [before, now] = [saved.corpus, asked.corpus];
  if (saved.styles.join() !== asked.styles.join()) {
    return `it has the styles ${saved.styles.join(', ')}, and this corpus has ${asked.styles.join(', ')}`;
  }
  if (before.texts.join() !== now.texts.join()) {
    return `its corpus had ${before.texts.join(' and ')} training texts, and this corpus has ${now.texts.join(' and ')}`;
  }
  if (before.hash !== now.hash) {
    return `its corpus had the hash ${before.hash.slice(0, 12)}, and this corpus has other texts (${now.hash.slice(0, 12)})`;
  }
  if (before.pairs === now.pairs) return undefined;
  return `it was trained with ${before.pairs ? (now.pairs ? 'other --pairs' : '--pairs') : 'no --pairs'}`;
}

function refuse(reason: string): never {
  throw new TstError(
    `This run cannot be resumed: ${reason}. Undo the change, or fine-tune it into a new folder with --init.`,
  );
}

export function checkSameCorpus(saved: Description, asked: Pick<Description, 'styles' | 'corpus'>): void {
  const reason = difference(saved, asked);
  if (reason) refuse(reason);
}

/** `asked` holds settings by dotted key. One that is undefined was not asked for. */
export function checkSameSettings(saved: Description, asked: ReadonlyMap<string, unknown>): void {
  for (const [key, value] of flatten(saved.config)) {
    if (FREE.test(key) || asked.get(key) === undefined) continue;
    const [before, now] = [value, asked.get(key)].map((setting) => JSON.stringify(setting));
    if (before !== now) refuse(`its ${key} is ${before}, and you asked for ${now}`);
  }
}

/**
 * Brings a saved run's progress in line with the limit that is asked for now. Returns the seconds that this command may
 * take, or undefined for a run that is counted in steps. Repeating an unfinished run's own minutes gives it what is left.
 */
export function resumedLimit(progress: Progress, asked: { minutes?: number; steps?: number }): number | undefined {
  if (asked.steps !== undefined) return (progress.minutes = undefined);
  if (asked.minutes === undefined || asked.minutes === progress.minutes) {
    return progress.minutes && Math.max(0, 60 * progress.minutes - progress.seconds);
  }
  progress.minutes = progress.seconds / 60 + asked.minutes;
  if (progress.fraction === 1) progress.fraction = progress.seconds / (60 * progress.minutes);
  return 60 * asked.minutes;
}
