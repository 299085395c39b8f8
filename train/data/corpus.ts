export type Split = 'train' | 'dev' | 'test';

export interface Corpus {
  /** Sorted names. Everything below is indexed by a style's place here. */
  readonly styles: string[];
  /** The texts as written: `texts[split][style][line]`. */
  readonly texts: Record<Split, string[][]>;
  /** `references[split][style][line]` lists that line's human rewrites; `references[split][style]` is empty without any. */
  readonly references: Record<'dev' | 'test', string[][][]>;
  /** The user's own syntactic labels for the training texts, one for each token: `tags[style][line]`. */
  readonly tags?: string[][][];
  /** SHA-256 of the content, whatever form the files had. */
  readonly hash: string;
}
