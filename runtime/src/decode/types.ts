/** One sentence to rewrite. Styles are indexes into the manifest's `styles`. */
export interface Request {
  /** At least one word id, with no END. */
  readonly tokens: readonly number[];
  readonly source: number;
  readonly target: number;
  /** Tokens that must come through. A copy decoder never passes over one; for the others the caller puts them back. */
  readonly locked?: readonly boolean[];
}

export interface Hypothesis {
  /** Word ids, with no END. */
  readonly tokens: number[];
  /** From a copy decoder: the source position that each token was copied from, rising, or -1 where it was written. */
  readonly origins?: number[];
  /** Higher is better: a log probability from the search, or the reranker's sum. */
  readonly score: number;
}

export interface SearchOptions {
  /** From 0 (stay close to the source) to 1 (change more). 0.5 is the model as trained. */
  readonly strength?: number;
  /** Word ids that a copy decoder may copy but never write, such as the number token. */
  readonly copyOnly?: readonly number[];
  /** False turns off the guards against loops and dropped endings. */
  readonly guards?: boolean;
  readonly signal?: AbortSignal;
}
