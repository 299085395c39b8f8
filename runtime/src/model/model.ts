import { checkOptions, SIGNAL } from '../checks.js';
import type { Placement } from '../devices/choose.js';
import type { Sessions } from '../devices/sessions.js';
import { TstError } from '../errors.js';
import type { Bundle } from '../load/bundle.js';
import type { Manifest } from '../manifest.js';
import { abortable } from '../queue.js';
import { indexTerms, type Terms } from '../text/locks.js';
import { type Piece, readPieces } from '../text/piece.js';
import type { Vocabulary } from '../text/vocabulary.js';
import type { Classification, ClassifyOptions, Device, Model, TransferOptions, TransferResult } from '../types.js';
import { combine } from './combine.js';
import { Rewriter } from './rewriter.js';
import { Search } from './search.js';
import { readSettings, readTexts } from './settings.js';
import { summarise } from './verdict.js';

/** Texts are read this many pieces at a time: enough to fill batches of one length, and memory stays flat. */
const GROUP = 4096;

export class LoadedModel implements Model {
  readonly styles: readonly string[];
  readonly targets: readonly string[];
  readonly device: Device;
  readonly fallbacks: Model['fallbacks'];
  readonly manifest: Manifest;
  readonly #vocabulary: Vocabulary;
  readonly #sessions: Sessions;
  readonly #search: Search;
  readonly #rewriter: Rewriter;
  readonly #calls = new Set<Promise<unknown>>();
  #disposal?: Promise<void>;

  constructor(bundle: Bundle, { sessions, device, fallbacks }: Placement) {
    this.manifest = bundle.manifest;
    this.styles = Object.freeze([...bundle.manifest.styles]);
    this.targets = Object.freeze([...bundle.manifest.targets]);
    this.device = device;
    this.fallbacks = fallbacks;
    this.#vocabulary = bundle.vocabulary;
    this.#sessions = sessions;
    this.#search = new Search(bundle, sessions);
    const { decoding, targets } = bundle.manifest;
    this.#rewriter = new Rewriter(this.#search, bundle.vocabulary, decoding.copy, targets.length === 1);
  }

  transfer(text: string, options?: TransferOptions): Promise<TransferResult>;
  transfer(texts: readonly string[], options?: TransferOptions): Promise<TransferResult[]>;
  async transfer(input: unknown, options: TransferOptions = {}): Promise<TransferResult | TransferResult[]> {
    const settings = readSettings(options, this.manifest);
    const { target, alternatives } = settings;
    return this.#call(
      input,
      settings,
      (pieces) => this.#rewriter.rewrite(pieces, settings),
      (text, _, choices): TransferResult => {
        const rewrites = combine(text, choices, target, alternatives ?? 1, 1 / this.styles.length);
        return alternatives ? { ...rewrites[0], alternatives: rewrites } : rewrites[0];
      },
    );
  }

  classify(text: string, options?: ClassifyOptions): Promise<Classification>;
  classify(texts: readonly string[], options?: ClassifyOptions): Promise<Classification[]>;
  async classify(input: unknown, options: ClassifyOptions = {}): Promise<Classification | Classification[]> {
    checkOptions(options, { signal: SIGNAL });
    const { signal } = options;
    return this.#call(
      input,
      { signal, terms: indexTerms([]) },
      (pieces) =>
        this.#search.classify(
          pieces.map(({ ids }) => ids),
          signal,
        ),
      (_, pieces, rows) => summarise(this.styles, pieces, rows),
    );
  }

  dispose(): Promise<void> {
    return (this.#disposal ??= Promise.allSettled(this.#calls).then(() => this.#sessions.release()));
  }

  /** Cuts each text into pieces, has them all answered together, and makes each text's result from its answers. */
  async #call<Answer, Result>(
    input: unknown,
    { signal, terms }: { signal?: AbortSignal; terms: Terms },
    answer: (pieces: Piece[]) => Promise<Answer[]>,
    finish: (text: string, pieces: Piece[], answers: Answer[]) => Result,
  ): Promise<Result | Result[]> {
    if (this.#disposal) throw new TstError('This model has been disposed. Load it again with loadModel.');
    const texts = readTexts(input);
    signal?.throwIfAborted();
    const work = async (): Promise<Result[]> => {
      const results: Result[] = [];
      while (results.length < texts.length) {
        const group: Piece[][] = [];
        for (let size = 0; size < GROUP && results.length + group.length < texts.length;) {
          const text = texts[results.length + group.length];
          const pieces = readPieces(text, this.#vocabulary, this.manifest.tokenizer.maxTokens, terms);
          group.push(pieces);
          size += pieces.length;
        }
        const answers = await answer(group.flat());
        let from = 0;
        for (const pieces of group) {
          results.push(finish(texts[results.length], pieces, answers.slice(from, (from += pieces.length))));
        }
      }
      return results;
    };
    const call = work().finally(() => this.#calls.delete(call));
    this.#calls.add(call);
    const results = await abortable(call, signal);
    return Array.isArray(input) ? results : results[0];
  }
}
