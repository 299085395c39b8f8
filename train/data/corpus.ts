export type Split = 'train' | 'dev' | 'test';

export const SPLITS: readonly Split[] = ['train', 'dev', 'test'];

const SPLIT_NAMES = new Map<string, Split>([
  ...['train', 'training'].map((name) => [name, 'train'] as const),
  ...['dev', 'development', 'val', 'valid', 'validation', 'tune'].map((name) => [name, 'dev'] as const),
  ...['test', 'testing'].map((name) => [name, 'test'] as const),
]);

/** The split that a file or a cell names, in any of its usual spellings. */
export function splitNamed(name: string): Split | undefined {
  return SPLIT_NAMES.get(name.trim().toLowerCase());
}

export interface Dropped {
  readonly reason: string;
  count: number;
  /** The file and line of the first one. */
  readonly first?: string;
}

export interface Corpus {
  /** Sorted names. Everything below is indexed by a style's place here. */
  readonly styles: string[];
  /**
   * The texts as written, with white space folded and accents composed: `texts[split][style][line]`.
   * Only a dev or test text can be empty, where references or outputs line up with its file.
   */
  readonly texts: Record<Split, string[][]>;
  /** `references[split][style][line]` lists that line's human rewrites; `references[split][style]` is empty without any. */
  readonly references: Record<'dev' | 'test', string[][][]>;
  /** The user's own syntactic labels for the training texts, one for each token: `tags[style][line]`. */
  readonly tags?: string[][][];
  /** SHA-256 of the content, whatever form the files had. */
  readonly hash: string;
  /** What the user should know of how the files were read. */
  readonly reading?: { readonly dropped: Dropped[]; readonly notes: string[] };
}
