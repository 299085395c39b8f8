// Scores the model on dev text during training. Accuracy here is the run's own classifier's: `tst evaluate` has judges.
import { classify } from '../../runtime/src/decode/classify.js';
import { greedy } from '../../runtime/src/decode/greedy.js';
import type { Request } from '../../runtime/src/decode/types.js';
import { splitSentences } from '../../runtime/src/text/sentences.js';
import { tokenize, words } from '../../runtime/src/text/tokenizer.js';
import { NUMBER } from '../../runtime/src/text/vocabulary.js';
import type { Figures } from '../checkpoint/checkpoint.js';
import type { Corpus } from '../data/corpus.js';
import { corpusBleu } from '../evaluate/bleu.js';
import type { Session } from '../method.js';
import type { Sample } from './types.js';

const BATCH = 128;
const SAMPLES = 4;
/** Each point of accuracy under the floor takes this share off the score: about 2 BLEU at 60. */
const SHORTFALL_COST = 0.035;
/**
 * A run's end earns this share of the score, over the root of the number of dev texts. That is about the score's noise,
 * which would otherwise keep an early checkpoint that was lucky, and writes worse.
 */
const LATE_BONUS = 0.5;
/** A model has collapsed when it has this many times fewer different outputs than inputs. */
const COLLAPSE = 10;

interface Case extends Request {
  words: string[];
  references: string[][];
}

/** `fraction` is how much of the run is done. */
export type Validate = (fraction: number) => Promise<Figures & { samples: Sample[] }>;

function devCases({ config, dataset }: Session<unknown>, corpus: Corpus): Case[] {
  const { styles, targets, vocabulary } = dataset;
  const sources = [...styles.keys()].filter((style) => targets.some((target) => target !== style));
  const cases = sources.flatMap((source) => {
    const hasDev = corpus.texts.dev[source].some(Boolean);
    const texts = corpus.texts[hasDev ? 'dev' : 'train'][source];
    const choices = targets.filter((target) => target !== source);
    const count = Math.min(texts.length, Math.ceil(config.validation.sentences / sources.length));
    return Array.from({ length: count }, (_, at): Case[] => {
      const line = Math.floor((at * texts.length) / count);
      const tokens = tokenize(texts[line]);
      // References are of whole lines, so a line is cut only where it is too long.
      const isWhole = tokens.length <= config.data.maxTokens;
      const end = isWhole ? tokens.length : splitSentences(texts[line], tokens, config.data.maxTokens)[0].to;
      const kept = tokens.slice(0, end).map(({ text }) => text);
      const references = hasDev && isWhole ? (corpus.references.dev[source][line] ?? []).map(words) : [];
      const target = choices[at % choices.length];
      return end > 0 ? [{ tokens: vocabulary.encode(kept), source, target, words: kept, references }] : [];
    }).flat();
  });
  return cases.sort((a, b) => a.tokens.length - b.tokens.length);
}

export function validator(session: Session<unknown>, corpus: Corpus): Validate {
  const { config, dataset, network } = session;
  const cases = devCases(session, corpus);
  const copyOnly = [dataset.vocabulary.id(NUMBER)];
  const distinct = (sentences: string[][]): number => new Set(sentences.map((sentence) => sentence.join(' '))).size;

  return async (fraction) => {
    const outputs: string[][] = [];
    let [right, copied] = [0, 0];
    for (let first = 0; first < cases.length; first += BATCH) {
      const batch = cases.slice(first, first + BATCH);
      const rewrites = await greedy(network, batch, { copyOnly });
      const verdicts = await classify(
        network,
        rewrites.map(({ tokens }) => tokens),
      );
      rewrites.forEach(({ tokens, origins }, row) => {
        const { words: source, target } = batch[row];
        outputs.push(
          tokens.map((token, at) => source[origins?.[at] ?? -1] ?? dataset.vocabulary.word(token) ?? '<unk>'),
        );
        if (verdicts[row][target] === Math.max(...verdicts[row])) right++;
        if (tokens.join() === batch[row].tokens.join()) copied++;
      });
    }

    const accuracy = (100 * right) / cases.length;
    const selfBleu = corpusBleu(
      outputs,
      cases.map((it) => [it.words]),
    );
    const referenced = [...cases.keys()].filter((at) => cases[at].references.length > 0);
    const bleu =
      referenced.length < cases.length / 2
        ? undefined
        : corpusBleu(
            referenced.map((at) => outputs[at]),
            referenced.map((at) => cases[at].references),
          );
    const collapsed = COLLAPSE * distinct(outputs) <= distinct(cases.map((it) => it.words));
    const shortfall = Math.max(0, config.validation.accuracyFloor - accuracy);
    const bonus = (LATE_BONUS * fraction) / Math.sqrt(cases.length);
    const score = collapsed ? 0 : (1 + (bleu ?? selfBleu)) * Math.exp(bonus - SHORTFALL_COST * shortfall);
    const shown = new Set(
      Array.from({ length: SAMPLES }, (_, at) => Math.floor(((at + 0.5) * cases.length) / SAMPLES)),
    );
    const samples = [...shown].map((at) => ({
      to: dataset.styles[cases[at].target],
      source: cases[at].words.join(' '),
      output: outputs[at].join(' '),
    }));
    return { accuracy, selfBleu, bleu, copied: (100 * copied) / cases.length, collapsed, score, samples };
  };
}
