export interface CorpusOptions {
  /** Decides which texts go to a split that the corpus lacks. */
  seed?: number;
}
