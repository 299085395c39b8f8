import { TstError } from '../../runtime/src/errors.js';
import { flatten } from '../../train/config/resolve.js';
import { figure, quoted } from '../../train/data/wording.js';
import { digest } from '../../train/evaluate/judges/cache.js';
import type { Sweep } from './file.js';

/** One choice of settings, which is trained once for each seed. */
export interface Point {
  name: string;
  /** The name as a folder's. */
  slug: string;
  /** By dotted key. */
  settings: Record<string, unknown>;
}

const MOST_TRIALS = 10_000;
const LONGEST_SLUG = 60;

function slugOf(name: string): string {
  const slug = name.replace(/[^\p{L}\p{N}.=+-]+/gu, '-').replace(/^[.-]+|[.-]+$/g, '');
  if (slug !== '' && slug.length <= LONGEST_SLUG) return slug;
  return [...slug].slice(0, LONGEST_SLUG).join('') + digest(name).slice(0, 8);
}

function checkPoints(points: Point[], { minutes }: Sweep): void {
  const names = new Map<string, string>();
  for (const { name, slug, settings } of points) {
    if (/\p{Cc}/u.test(name)) throw new TstError(`The name ${quoted(name)} holds a control character. Rename it.`);
    if ('seed' in settings) throw new TstError('A sweep takes no setting "seed". List the seeds under "seeds".');
    if (minutes !== undefined && 'training.steps' in settings) {
      throw new TstError(`${quoted(name)} is given both minutes and steps. Keep one of them.`);
    }
    // Some file systems ignore case.
    const other = names.get(slug.toLowerCase());
    if (other !== undefined) {
      throw new TstError(`${quoted(other)} and ${quoted(name)} would share a folder. Rename or remove one.`);
    }
    names.set(slug.toLowerCase(), name);
  }
}

/** Each variant with each combination of the grid's values, in the file's order. */
export function expand(sweep: Sweep): Point[] {
  const { method, preset, steps, set, variants, grid, seeds } = sweep;
  const starts = Object.keys(variants).length > 0 ? Object.entries(variants) : [['', {}] as const];
  const trials = Object.values(grid).reduce((count, { length }) => count * length, starts.length * seeds.length);
  if (trials > MOST_TRIALS) {
    throw new TstError(
      `This sweep has ${figure(trials)} trials, and the limit is ${figure(MOST_TRIALS)}. Split it up.`,
    );
  }

  const common = Object.entries({ method, preset, 'training.steps': steps }).filter(([, value]) => value !== undefined);
  let partial = starts.map(([name, own]) => ({
    names: [name],
    entries: [...common, ...flatten(set), ...flatten(own)],
  }));
  for (const [key, values] of Object.entries(grid)) {
    partial = partial.flatMap(({ names, entries }) =>
      values.map((value) => ({
        names: [...names, `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`],
        entries: [...entries, [key, value] as [string, unknown]],
      })),
    );
  }
  const points = partial.map(({ names, entries }) => {
    const name = names.filter(Boolean).join(', ') || 'model';
    return { name, slug: slugOf(name), settings: Object.fromEntries(entries) };
  });
  checkPoints(points, sweep);
  return points;
}
