// A rewrite in progress, and the moves that it may make next. Greedy and beam search share these rules.
import { END, PAD, UNKNOWN } from '../text/vocabulary.js';
import type { Hypothesis, Request, SearchOptions } from './types.js';

/** A rewrite keeps at least this share of the source's length, so that it cannot drop the sentence's end. */
const SHORTEST = 0.4;
/** The most words that a copy decoder writes in a row. */
const LONGEST_INSERTION = 8;
/** The logits that `strength` adds to changing a word, from 0.5 to 1. */
const STRENGTH_RANGE = 3;

export interface Draft {
  readonly request: Request;
  readonly tokens: number[];
  readonly origins: number[];
  /** The first source position that is neither copied nor passed over. */
  readonly cursor: number;
  readonly score: number;
  readonly done: boolean;
}

/** Copies the source token at `origin`, or writes `token` where `origin` is -1. */
export interface Move {
  readonly token: number;
  readonly origin: number;
  readonly score: number;
}

export function emptyDraft(request: Request): Draft {
  return { request, tokens: [], origins: [], cursor: 0, score: 0, done: false };
}

export function advance(draft: Draft, { token, origin, score }: Move): Draft {
  const done = token === END;
  return {
    request: draft.request,
    tokens: done ? draft.tokens : [...draft.tokens, token],
    origins: done ? draft.origins : [...draft.origins, origin],
    cursor: origin < 0 || done ? draft.cursor : origin + 1,
    score: draft.score + score,
    done,
  };
}

export function finished({ tokens, origins, score }: Draft, copy: boolean): Hypothesis {
  return copy ? { tokens, origins, score } : { tokens, score };
}

/** Whether `first` stands `gap` places before `second` somewhere. */
function holds(tokens: readonly number[], first: number, second: number, gap: number): boolean {
  return tokens.some((token, at) => token === first && tokens[at + gap] === second);
}

/** Adds a move to a list that keeps the best `count`, best first. */
function rank(moves: Move[], move: Move, count: number): void {
  const place = moves.findIndex((other) => other.score < move.score);
  moves.splice(place < 0 ? moves.length : place, 0, move);
  if (moves.length > count) moves.pop();
}

/** The first place from `at` whose score beats `least`. As a loop of its own, it runs several times as fast. */
function nextAbove(scores: Float32Array, at: number, least: number): number {
  const { length } = scores;
  while (at < length && scores[at] <= least) at++;
  return at;
}

const logSigmoid = (x: number): number => Math.min(x, 0) - Math.log1p(Math.exp(-Math.abs(x)));

export class Rules {
  private readonly guards: boolean;
  private readonly copyOnly: readonly number[];
  /** What `strength` adds to the score of any change. */
  private readonly push: number;

  constructor(
    private readonly copy: boolean,
    { strength = 0.5, guards = true, copyOnly = [] }: SearchOptions,
  ) {
    this.guards = guards;
    this.copyOnly = copyOnly;
    this.push = (2 * strength - 1) * STRENGTH_RANGE;
  }

  /** The log probabilities of writing a word and of copying one, from the gate's logit. */
  gate(draft: Draft, logit: number): { write: number; copy: number } {
    const { tokens, origins, cursor, request } = draft;
    const inserted = origins.length - 1 - origins.findLastIndex((origin) => origin >= 0);
    if (inserted >= LONGEST_INSERTION || tokens.length - cursor >= this.growth(request)) {
      return { write: -Infinity, copy: 0 };
    }
    return { write: logSigmoid(logit + this.push), copy: logSigmoid(-logit - this.push) };
  }

  /** The best source positions to copy next, from the pointer's log probabilities. The source's END ends the rewrite. */
  copies({ request, tokens, cursor }: Draft, pointer: Float32Array, count: number): Move[] {
    const length = request.tokens.length;
    const farthest = Math.max(cursor, Math.min(length, length + tokens.length - this.shortest(request)));
    const moves: Move[] = [];
    for (let origin = cursor; origin <= farthest; origin++) {
      // Passing over a word is a change, unless the word has just been replaced.
      const score = pointer[origin] + (origin > cursor && tokens.length <= cursor ? this.push : 0);
      if (moves.length < count || score > moves[count - 1].score) {
        rank(moves, { token: request.tokens[origin] ?? END, origin, score }, count);
      }
      if (request.locked?.[origin]) break;
    }
    return moves;
  }

  /** The best words to write next, from their log probabilities, which this may change. */
  words(draft: Draft, scores: Float32Array, count: number): Move[] {
    const { request, tokens } = draft;
    if (!this.copy) {
      if (tokens.length >= request.tokens.length + this.growth(request)) return [{ token: END, origin: -1, score: 0 }];
      if (this.push !== 0) for (const token of new Set(request.tokens)) scores[token] -= this.push;
    }
    const moves: Move[] = [];
    let least = -Infinity;
    for (let token = -1; (token = nextAbove(scores, token + 1, least)) < scores.length;) {
      if (!this.mayWrite(draft, token)) continue;
      rank(moves, { token, origin: -1, score: scores[token] }, count);
      if (moves.length === count) least = moves[count - 1].score;
    }
    return moves;
  }

  private mayWrite({ request, tokens }: Draft, token: number): boolean {
    if (token === PAD) return false;
    if (token === END) return !this.copy && tokens.length >= this.shortest(request);
    if (this.copy && (token === UNKNOWN || this.copyOnly.includes(token))) return false;
    if (!this.guards) return true;
    // A loop starts as "a a", "a b a" or a pair of words used twice. Only the source's own repetitions may stay.
    const last = tokens[tokens.length - 1];
    if (token === tokens[tokens.length - 2] && !holds(request.tokens, token, token, 2)) return false;
    return !(token === last || holds(tokens, last, token, 1)) || holds(request.tokens, last, token, 1);
  }

  private shortest({ tokens }: Request): number {
    return this.guards ? Math.max(1, Math.floor(tokens.length * SHORTEST)) : 1;
  }

  /** How many tokens longer than its source a rewrite may be. */
  private growth({ tokens }: Request): number {
    return 3 + Math.floor(tokens.length / 4);
  }
}
