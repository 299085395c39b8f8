export const BUNDLE_FORMAT = 1;

/** How much each score counts when a beam's candidates are reranked. */
export interface RerankWeights {
  /** The rewriter's own log probability. */
  model: number;
  /** The classifier's log probability of the target style. */
  style: number;
  /** The n-gram model's log probability of the rewrite, in the target style. */
  fluency: number;
  /** The cost of the style-free words that were lost or made up. */
  content: number;
}

export interface Manifest {
  format: number;
  method: string;
  styles: string[];
  /** The styles that the model offers to write. */
  targets: string[];
  /** `maxTokens`: the longest piece that the model is given at once. */
  tokenizer: { version: number; maxTokens: number };
  decoding: {
    /** Whether the decoder has a copy gate: it then takes `cursor` and gives `gate` and `pointer`. */
    copy: boolean;
    /** Whether the graphs take the style of the source. */
    needsSource: boolean;
    rerank: RerankWeights;
  };
  /** File names, each a key of `files`. */
  graphs: { encoder: string; generator?: string; decoder: string; words: string; classifier: string };
  /** A JSON array of words: see `Vocabulary`. */
  vocabulary: string;
  /** The n-gram tables that reranking reads. */
  fluency: string;
  files: Record<string, { sha256: string; bytes: number }>;
  /** How the model was trained. The runtime does not read it. */
  training: Record<string, unknown>;
}
