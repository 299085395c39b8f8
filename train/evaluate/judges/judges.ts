import { TOKENIZER_VERSION, words } from '../../../runtime/src/text/tokenizer.js';
import type { Corpus } from '../../data/corpus.js';
import type { Engine, EngineName } from '../../engine/engine.js';
import { openEngine } from '../../engine/open.js';
import { bareWords, withoutPunctuation } from '../tokens.js';
import { cached, defaultCacheFolder, digest } from './cache.js';
import { commonWords, type Classifier, type StyledSentences } from './examples.js';
import { FAST_TEXT, fastTextClassifier, trainFastText } from './fast-text.js';
import type { Progress } from './fit.js';
import {
  LANGUAGE_MODEL_WORDS,
  LANGUAGE_MODELS,
  languageModel,
  perplexity,
  REVERSE_LANGUAGE_MODEL,
  trainLanguageModel,
  type Cell,
  type LanguageModel,
  type Lexicon,
} from './language-model.js';
import { TEXT_CNN, textCnnClassifier, trainTextCnn } from './text-cnn.js';

/** Raised when the same text and settings would train another judge, so that cached ones are not reused. */
const JUDGES_VERSION = 1;

export interface JudgeOptions {
  /** The folder that trained judges are kept in. */
  cache?: string;
  engine?: EngineName | 'auto';
  threads?: number;
  /** The model behind PPL. The default is SAST's GRU. */
  languageModel?: Cell;
  /** Takes lines of progress and warnings. */
  log?(message: string): void;
}

/** A classifier's accuracy on real text: the mean over the styles, and each style's. */
export interface ClassifierQuality {
  accuracy: number;
  styles: Record<string, number>;
}

export interface JudgeQuality {
  textCnn: ClassifierQuality;
  fastText: ClassifierQuality;
  languageModel: { kind: Cell; words: number };
}

export interface Judges {
  /** Each classifier's style for each text, or -1 for a text with nothing but punctuation. */
  classify(texts: string[]): Promise<{ textCnn: number[]; fastText: number[] }>;
  readonly languageModel: LanguageModel;
  /** `texts[style]` is real text that the judges were not trained on. */
  quality(texts: string[][]): Promise<JudgeQuality>;
  /** The perplexity of `real` under an LSTM language model, with the corpus's vocabulary, that learns from `texts`. */
  reversePerplexity(name: string, texts: string[], real: string[]): Promise<number>;
  dispose(): Promise<void>;
}

function classifierQuality(styles: string[], predictions: number[][]): ClassifierQuality {
  const shares = predictions.flatMap((guesses, style): [string, number][] =>
    guesses.length === 0
      ? []
      : [[styles[style], (100 * guesses.filter((guess) => guess === style).length) / guesses.length]],
  );
  return {
    accuracy: shares.reduce((sum, [, share]) => sum + share, 0) / shares.length,
    styles: Object.fromEntries(shares),
  };
}

/** The corpus's judges, from the cache or else trained on its training split alone. */
export async function openJudges(corpus: Corpus, options: JudgeOptions = {}): Promise<Judges> {
  const { cache = defaultCacheFolder(), languageModel: cell = 'gru', log = () => {} } = options;
  const content = [JUDGES_VERSION, TOKENIZER_VERSION, digest(corpus.texts.train)];

  /** Runs `use` on an engine of its own, which frees the compiled steps afterwards. */
  async function withEngine<T>(use: (engine: Engine) => T | Promise<T>): Promise<T> {
    const engine = await openEngine(options.engine ?? 'auto', { threads: options.threads });
    try {
      return await use(engine);
    } finally {
      await engine.dispose();
    }
  }

  function trained<T>(
    name: string,
    title: string,
    key: unknown,
    train: (engine: Engine, progress: Progress) => T | Promise<T>,
  ): Promise<T> {
    const make = (): Promise<T> => {
      log(`Training ${title}, once for this corpus.`);
      let shown = Date.now();
      const progress: Progress = (share) => {
        if (Date.now() - shown < 20_000) return;
        shown = Date.now();
        log(`  ${Math.floor(100 * share)}%`);
      };
      return withEngine((engine) => train(engine, progress));
    };
    return cached(cache, name, [content, key], make, log);
  }

  let tokenised: StyledSentences | undefined;
  const sentences = (): StyledSentences => (tokenised ??= corpus.texts.train.map((texts) => texts.map(words)));
  const bare = (): StyledSentences => sentences().map((lines) => lines.map(withoutPunctuation));

  const fastTextModel = await trained('fasttext', 'the fastText-style judge', FAST_TEXT, () => trainFastText(bare()));
  const textCnnModel = await trained('textcnn', 'the TextCNN judge', TEXT_CNN, (engine, progress) =>
    trainTextCnn(engine, bare(), progress),
  );
  const settings = LANGUAGE_MODELS[cell];
  const fluency = await trained(
    cell,
    `the ${cell.toUpperCase()} language model`,
    [settings, LANGUAGE_MODEL_WORDS],
    (engine, progress) => {
      const all = sentences().flat();
      return trainLanguageModel(engine, all, commonWords(all, LANGUAGE_MODEL_WORDS), settings, progress);
    },
  );
  tokenised = undefined;
  const lexicon: Lexicon = { words: fluency.words, leftOut: fluency.leftOut };

  const engine = await openEngine(options.engine ?? 'auto', { threads: options.threads });
  const [textCnn, fastText] = [textCnnClassifier(engine, textCnnModel), fastTextClassifier(fastTextModel)];
  const classify: Judges['classify'] = async (texts) => {
    const cut = texts.map(bareWords);
    const verdicts = async (classifier: Classifier): Promise<number[]> =>
      (await classifier(cut)).map((style, line) => (cut[line].length > 0 ? style : -1));
    return { textCnn: await verdicts(textCnn), fastText: await verdicts(fastText) };
  };

  return {
    classify,
    languageModel: languageModel(engine, fluency),
    async quality(texts) {
      const verdicts: Awaited<ReturnType<typeof classify>>[] = [];
      for (const lines of texts) verdicts.push(await classify(lines.filter((line) => line !== '')));
      const of = (judge: 'textCnn' | 'fastText'): ClassifierQuality =>
        classifierQuality(
          corpus.styles,
          verdicts.map((each) => each[judge]),
        );
      return {
        textCnn: of('textCnn'),
        fastText: of('fastText'),
        languageModel: { kind: cell, words: lexicon.words.length },
      };
    },
    async reversePerplexity(name, texts, real) {
      const model = await trained(
        'reverse',
        `the reverse language model of ${name}`,
        [REVERSE_LANGUAGE_MODEL, lexicon, texts],
        (engine, progress) => trainLanguageModel(engine, texts.map(words), lexicon, REVERSE_LANGUAGE_MODEL, progress),
      );
      return withEngine(async (engine) => perplexity(await languageModel(engine, model).surprises(real.map(words))));
    },
    dispose: () => engine.dispose(),
  };
}
