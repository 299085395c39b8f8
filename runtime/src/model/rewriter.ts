import type { Hypothesis } from '../decode/types.js';
import { align, type Word } from '../text/align.js';
import { type Edit, toEdits } from '../text/edits.js';
import { mend } from '../text/grammar.js';
import { isWord } from '../text/kinds.js';
import { HARD, SOFT } from '../text/locks.js';
import type { Piece } from '../text/piece.js';
import { UNKNOWN, type Vocabulary } from '../text/vocabulary.js';
import type { Search } from './search.js';
import type { Settings } from './settings.js';
import { likeliest } from './verdict.js';

/** One way to rewrite a piece. */
export interface Choice {
  readonly edits: Edit[];
  readonly score: number;
  /** The classifier's probabilities for the piece with these edits. */
  readonly probabilities: Float32Array;
}

interface Draft {
  readonly words: Word[];
  readonly edits: Edit[];
  readonly score: number;
}

interface Job {
  readonly piece: Piece;
  readonly source: number;
  /** Best first. */
  choices: (Choice & { words?: Word[] })[];
}

const keeps = (words: readonly Word[] | undefined, at: number): boolean =>
  words === undefined || words.some(({ origin }) => origin === at);

/** How much likelier a rewrite must make the target. It is over 1, so that rounding never decides. */
const NEARER = 1.01;
/** A model with one target cleans text up, and most of what it is given is clean. It leaves a sentence alone from this probability. */
const CLEAN_ENOUGH = 0.25;
/** Vocabularies list common words first. A sentence in the model's language seldom lacks all of these. */
const COMMONEST = 60;

/** Whether a piece seems to be in another language, which shares a word or two with the model's by chance. */
function isForeign({ tokens, ids, locks }: Piece): boolean {
  const words = [...ids.keys()].filter((at) => isWord(tokens[at].text) && locks[at] < HARD);
  const unknown = words.filter((at) => ids[at] === UNKNOWN).length;
  return unknown >= Math.max(3, 0.4 * words.length) && words.every((at) => ids[at] === UNKNOWN || ids[at] >= COMMONEST);
}

/** Decides which pieces to rewrite, and turns what the search finds into edits. */
export class Rewriter {
  private readonly english: boolean;

  constructor(
    private readonly search: Search,
    private readonly vocabulary: Vocabulary,
    private readonly copy: boolean,
    private readonly oneTarget = false,
  ) {
    this.english = vocabulary.id('the') !== UNKNOWN;
  }

  /** Each piece's distinct choices, best first. There is always one. */
  async rewrite(pieces: readonly Piece[], settings: Settings): Promise<Choice[][]> {
    const { target, source, force, signal } = settings;
    const sentences = force && source !== undefined ? [] : pieces.map(({ ids }) => ids);
    const before = await this.search.classify(sentences, signal);
    const untouched = (at: number): Choice => ({ edits: [], score: 0, probabilities: before[at] });
    const hasTarget = ({ choices }: Job): boolean => likeliest(choices[0].probabilities) === target;
    const jobs: Job[] = pieces.map((piece, at) => ({
      piece,
      source: source ?? likeliest(before[at], target),
      choices: before[at] ? [untouched(at)] : [],
    }));

    const isClean = ({ choices }: Job): boolean => this.oneTarget && choices[0].probabilities[target] >= CLEAN_ENOUGH;
    const open = force ? jobs : jobs.filter((job) => !hasTarget(job) && !isClean(job) && !isForeign(job.piece));
    (await this.attempt(open, SOFT, settings)).forEach((job, at) => (open[at].choices = job.choices));

    // Where holding the rare words kept the style from changing, or left the model only adding words round them, one
    // of them may be the style itself. It is let go only if that does reach the target.
    const stuck = open.filter((job) => {
      const { locks, ids } = job.piece;
      // A decoder that cannot copy loses unknown words for no reason at all.
      if (!locks.includes(SOFT) || (!this.copy && locks.some((lock, at) => lock === SOFT && ids[at] === UNKNOWN))) {
        return false;
      }
      return !hasTarget(job) || locks.every((_, at) => keeps(job.choices[0].words, at));
    });
    (await this.attempt(stuck, HARD, settings)).forEach((job, at) => {
      const released = job.piece.locks.some((lock, k) => lock === SOFT && !keeps(job.choices[0].words, k));
      if (released && hasTarget(job)) stuck[at].choices = job.choices;
    });
    if (force) return jobs.map(({ choices }) => choices);
    // A rewrite that comes no nearer to the target only harms the text.
    return jobs.map(({ choices }, at) => {
      const nearer = choices.filter(({ probabilities }) => probabilities[target] > NEARER * before[at][target]);
      return nearer[0] === choices[0] ? nearer : [untouched(at), ...nearer];
    });
  }

  /** Rewrites the jobs while holding every token whose lock is `held` or firmer. */
  private async attempt(jobs: readonly Job[], held: number, settings: Settings): Promise<Job[]> {
    const requests = jobs.map(({ piece, source }) => ({
      tokens: piece.ids,
      source,
      target: settings.target,
      locked: piece.locks.map((lock) => lock >= held),
    }));
    const found = await this.search.decode(requests, settings);
    const drafts = jobs.map(({ piece }, at) => this.draft(piece, found[at], held, settings.alternatives ?? 1));
    // The classifier judges the text that the user gets, with the held words back in it.
    const sentences = jobs.flatMap(({ piece }, at) =>
      drafts[at].map(({ words }) => words.map(({ text, origin }) => piece.ids[origin] ?? this.vocabulary.id(text))),
    );
    const after = await this.search.classify(sentences, settings.signal);
    let row = 0;
    return jobs.map((job, at) => ({
      ...job,
      choices: drafts[at].map((draft) => ({ ...draft, probabilities: after[row++] })),
    }));
  }

  private draft(piece: Piece, hypotheses: readonly Hypothesis[], held: number, most: number): Draft[] {
    const drafts: Draft[] = [];
    const seen = new Set<string>();
    for (const hypothesis of hypotheses) {
      const words = mend(piece, align(piece, hypothesis, this.vocabulary, held), this.english);
      const key = most > 1 ? words.map(({ text }) => text).join(' ') : '';
      if (words.length === 0 || seen.has(key)) continue;
      seen.add(key);
      if (drafts.push({ words, edits: toEdits(piece, words), score: hypothesis.score }) === most) break;
    }
    if (drafts.length > 0) return drafts;
    return [{ words: piece.tokens.map(({ text }, origin) => ({ text, origin })), edits: [], score: 0 }];
  }
}
