/** What the readers refuse. docs/corpora.md states the same figures. */
export const LIMITS = {
  /** Bytes of one line or table row, as UTF-8. */
  line: 2 ** 20,
  /** Bytes of one file, unpacked. `tst transfer` streams, so it has no such limit. */
  file: 2 ** 31,
  texts: 10_000_000,
  /** Characters of all the texts that are kept. */
  characters: 500_000_000,
  styles: 64,
  styleName: 64,
} as const;
