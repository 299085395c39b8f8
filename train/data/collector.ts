import { TstError } from '../../runtime/src/errors.js';
import { tokenize } from '../../runtime/src/text/tokenizer.js';
import type { Dropped, Split } from './corpus.js';
import { LIMITS } from './limits.js';
import { checkStyleName, parseStyleChoices } from './styles.js';
import { counted, describeDrop, figure, listed, place, quoted } from './wording.js';

/** One style's texts so far. */
export interface Gathered {
  readonly name: string;
  /** Where the style was first seen. */
  readonly first: string;
  readonly texts: Record<Split, string[]>;
  /** By line of `texts`. Lines without any are holes. */
  readonly references: Record<'dev' | 'test', (string[] | undefined)[]>;
  /** By line of `texts.train`. */
  tags: string[][];
}

/** Gathers texts by style, whatever files they come from, and holds them to the limits. */
export class Collector {
  readonly notes: string[] = [];
  readonly onNote = (note: string): void => void this.notes.push(note);
  private readonly drops = new Map<string, Dropped>();
  private readonly gathered = new Map<string, Gathered>();
  private readonly choices?: Map<string, string>;
  private readonly labels = new Set<string>();
  /** One copy of each tag, since there are millions of them and few kinds. */
  private readonly tagNames = new Map<string, string>();
  private texts = 0;
  private characters = 0;

  constructor(
    private readonly path: string,
    styles?: string[],
  ) {
    if (styles) this.choices = parseStyleChoices(styles);
  }

  get dropped(): Dropped[] {
    return [...this.drops.values()];
  }

  get picksStyles(): boolean {
    return this.choices !== undefined;
  }

  drop(reason: string, file?: string, line = 0, count = 1): void {
    if (!this.drops.has(reason)) this.drops.set(reason, { reason, count: 0, first: file && place(file, line) });
    this.drops.get(reason)!.count += count;
  }

  /** The style for a label, unless `--styles` leaves it out. `usual` is what a known corpus means by the label. */
  style(label: string, where: () => string, usual = label): Gathered | undefined {
    const picked = this.choices?.has(label) ? label : usual;
    const name = this.choices ? this.choices.get(picked) : usual;
    if (name !== undefined || this.labels.size < LIMITS.styles) this.labels.add(picked);
    if (name === undefined) return undefined;
    if (!this.gathered.has(name)) {
      checkStyleName(name, where());
      if (this.gathered.size === LIMITS.styles) {
        throw new TstError(
          `${where()}: ${quoted(name)} is one more than the limit of ${LIMITS.styles} styles. Check --style-column, or pick some with --styles.`,
        );
      }
      this.gathered.set(name, {
        name,
        first: where(),
        texts: { train: [], dev: [], test: [] },
        references: { dev: [], test: [] },
        tags: [],
      });
    }
    return this.gathered.get(name);
  }

  add(style: Gathered, split: Split, text: string): void {
    this.characters += text.length;
    if (++this.texts > LIMITS.texts || this.characters > LIMITS.characters) {
      throw new TstError(
        `${this.path} is over the limit of ${figure(LIMITS.texts)} texts or ${figure(LIMITS.characters)} characters. Use a sample of it.`,
      );
    }
    style.texts[split].push(text);
  }

  /** Tags the style's latest training text. There is a tag for each token, or else for each word between spaces. */
  tag(style: Gathered, written: string, file: string, line: number): void {
    const text = style.texts.train.at(-1)!;
    const tokens = tokenize(text);
    const spaced = text.split(' ').length;
    let tags = (written.match(/\S+/g) ?? []).map(
      (tag) => this.tagNames.get(tag) ?? this.tagNames.set(tag, tag).get(tag)!,
    );
    if (tags.length !== tokens.length) {
      if (tags.length !== spaced) {
        throw new TstError(
          `${place(file, line)}: ${counted(tags.length, 'tag')} for a text of ${counted(tokens.length, 'token')} ` +
            `(${listed(tokens.map((token) => token.text))}). Give one tag for each token, or for each word between spaces.`,
        );
      }
      let [word, at] = [0, 0];
      tags = tokens.map(({ start }) => {
        for (; at < start; at++) if (text[at] === ' ') word++;
        return tags[word];
      });
    }
    style.tags.push(tags);
  }

  /** The styles in order of name, once they are seen to make a corpus. */
  finish(): Gathered[] {
    const missing = [...(this.choices?.keys() ?? [])].filter((label) => !this.labels.has(label));
    if (missing.length > 0) {
      throw new TstError(
        `${this.path} has no style ${listed(missing)}. Give --styles some of: ${listed([...this.labels].sort())}.`,
      );
    }
    const styles = [...this.gathered.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    if (styles.length < 2) {
      const found = styles.length === 0 ? 'no texts' : `only the style ${quoted(styles[0].name)}`;
      const drops = this.dropped.map((dropped) => ` ${describeDrop(dropped)}`).join('');
      throw new TstError(`${this.path} gives ${found}.${drops} Training needs texts in two styles or more.`);
    }
    const largest = Math.max(...styles.map((style) => style.texts.train.length));
    const tagged = styles.some((style) => style.tags.length > 0);
    for (const { name, first, texts, tags } of styles) {
      // Beside a real style, a label that occurs once is a slip of the keyboard.
      if (texts.train.length < (largest >= 20 && !this.choices ? 2 : 1)) {
        throw new TstError(
          `${first}: the style ${quoted(name)} has ${counted(texts.train.length, 'training text')}. Correct the label, add texts, or pick the other styles with --styles.`,
        );
      }
      if (tagged && tags.length !== texts.train.length) {
        throw new TstError(
          `${first}: the style ${quoted(name)} lacks tags. Give tags for all the training texts, or for none.`,
        );
      }
    }
    return styles;
  }
}
