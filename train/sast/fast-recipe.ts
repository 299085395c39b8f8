// The recipe for the copy gate: the span warm-up, then learning from the model's own reranked rewrites.
import { beam } from '../../runtime/src/decode/beam.js';
import { rerank } from '../../runtime/src/decode/rerank.js';
import { NUMBER, UNKNOWN } from '../../runtime/src/text/vocabulary.js';
import { otherStyle, paddedWidth, sentenceBatches, type Sentence } from '../data/batches.js';
import type { Session, Step } from '../method.js';
import { Random } from '../random.js';
import { origins, type Example } from './examples.js';
import type { Learn } from './method.js';
import type { SastSettings } from './settings.js';
import { Spans } from './spans.js';

/** The share of a main step's sentences that are rewritten. Each gives two examples (one, with a single target), and the warm-up fills the rest. */
const REWRITTEN = 5 / 16;
/** A rewrite is taught only where the discriminator gives it the target style with at least this probability. */
const ACCEPTED = 0.6;
/** One sentence in this many is taken with or without a marker. */
const PLAIN_EVERY = 6;
/** Room in a batch for END and for a sentence that grows. */
const MARGIN = 2;

export function fastSteps(session: Session<SastSettings>, learn: Learn): { warmUp: Step; main: Step } {
  const { config, dataset, lexicon, ngrams, fluency, network } = session;
  const { model: settings, training } = config;
  const styles = dataset.styles.length;
  const spans = new Spans(dataset, lexicon, ngrams, fluency, new Random(config.seed, 'spans'));
  const warmUpBatch = sentenceBatches(dataset, 2 * training.batch, `${config.seed}/warm-up`, MARGIN);
  const mainBatch = sentenceBatches(dataset, 2 * training.batch, `${config.seed}/main`, MARGIN);
  const copyOnly = [dataset.vocabulary.id(NUMBER)];

  const targetsFor = (style: number): number[] => dataset.targets.filter((target) => target !== style);

  /** One long sentence would widen the whole batch, so a made-up one must fit the real ones' width. */
  const roomIn = (sentences: Sentence[]): number =>
    paddedWidth(MARGIN + Math.max(...sentences.map(({ tokens }) => tokens.length))) - 1;

  /**
   * Half of the sentences, with the styles still in turn. Those with a marker go first: the disguise of any other can
   * only teach the model to drop words.
   */
  function markedHalf(sentences: Sentence[]): Sentence[] {
    const lists = dataset.styles.map((_, style) => {
      const own = sentences.filter((sentence) => sentence.style === style);
      const marked = own.filter(
        ({ tokens }, at) => at % PLAIN_EVERY === PLAIN_EVERY - 1 || spans.isMarked(tokens, style),
      );
      return [...new Set([...marked, ...own])];
    });
    return sentences.slice(0, training.batch).map(({ style }) => lists[style].shift()!);
  }

  function disguised({ tokens, style, tags }: Sentence, room: number, random: Random): Example {
    const attempt = (): number[] => spans.disguise(tokens, style, otherStyle(style, styles, random), random);
    let source = attempt();
    if (source.length > room) source = attempt();
    const fits = source.length <= room;
    return { source: fits ? source : tokens, output: tokens, target: style, tags, weight: Number(fits) };
  }

  /** Hides a few copied words on both sides, since users' text has more unknown words than the training text. */
  function withUnknowns(example: Example, random: Random): Example {
    const [source, output] = [[...example.source], [...example.output]];
    origins(source, output).forEach((origin, at) => {
      const chance = settings.wordDrop * (lexicon.kinds[output[at]] === 'noun' ? 3 : 0.3);
      if (origin >= 0 && random.chance(chance)) source[origin] = output[at] = UNKNOWN;
    });
    return { ...example, source, output };
  }

  return {
    warmUp(context) {
      const sentences = markedHalf(warmUpBatch(context.index));
      const room = roomIn(sentences);
      const examples = sentences.map((sentence) => disguised(sentence, room, context.random));
      return learn(
        examples.map((example) => withUnknowns(example, context.random)),
        context,
      );
    },

    async main(context) {
      const { random } = context;
      const sentences = mainBatch(context.index);
      const room = roomIn(sentences);
      const rewritten = sentences
        .filter(({ style }) => targetsFor(style).length > 0)
        .slice(-Math.ceil(training.batch * REWRITTEN * (dataset.targets.length === 1 ? 2 : 1)));
      const requests = rewritten.map(({ tokens, style }) => ({
        tokens,
        source: style,
        target: random.pick(targetsFor(style)),
      }));
      const candidates = await beam(network, requests, settings.beam, { copyOnly });
      const ranked = await rerank(network, fluency, config.rerank, requests, candidates);

      const examples: Example[] = [];
      requests.forEach(({ tokens, source, target }, row) => {
        const accepted = ranked[row].filter((it) => it.tokens.length <= room && it.parts.style >= Math.log(ACCEPTED));
        if (accepted.length === 0) return;
        if (settings.teaching > 0)
          examples.push({ source: tokens, output: accepted[0].tokens, target, weight: settings.teaching });
        if (settings.backTranslation === 0 || !dataset.targets.includes(source) || !spans.isMarked(tokens, source))
          return;
        // Any good rewrite will do as a source, and variety there keeps the model from learning one word for one word.
        const rewrite = random.pick(accepted.slice(0, 3)).tokens;
        const { tags } = rewritten[row];
        examples.push({ source: rewrite, output: tokens, target: source, tags, weight: settings.backTranslation });
      });
      examples.push(
        ...markedHalf(sentences)
          .slice(examples.length)
          .map((sentence) => disguised(sentence, room, random)),
      );
      return learn(
        examples.map((example) => withUnknowns(example, random)),
        context,
      );
    },
  };
}
