/** The first ids are control symbols. They have no spelling, so a text that holds "<eos>" holds an ordinary word. */
export const PAD = 0;
export const UNKNOWN = 1;
export const END = 2;
export const FIRST_WORD = 3;

/** The token that stands for every number. */
export const NUMBER = '_num_';

export class Vocabulary {
  private readonly ids: Map<string, number>;

  /** `words[i]` has the id `FIRST_WORD + i`. */
  constructor(readonly words: readonly string[]) {
    this.ids = new Map(words.map((word, index) => [word, FIRST_WORD + index]));
  }

  get size(): number {
    return FIRST_WORD + this.words.length;
  }

  id(word: string): number {
    return this.ids.get(word) ?? UNKNOWN;
  }

  /** Undefined for a control symbol. */
  word(id: number): string | undefined {
    return this.words[id - FIRST_WORD];
  }

  encode(words: readonly string[]): number[] {
    return words.map((word) => this.id(word));
  }
}
