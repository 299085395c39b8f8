// CAE's judge, after fastText (Joulin et al. 2017): a linear layer over the mean embedding of words and word pairs.
// Each example touches a few rows of a large table, so plain loops train it far faster than an engine would.
import { FIRST_WORD, UNKNOWN, Vocabulary } from '../../../runtime/src/text/vocabulary.js';
import { Random } from '../../random.js';
import { argMax, commonWords, labelled, type Classifier, type StyledSentences } from './examples.js';

export const FAST_TEXT = { size: 10, features: 1_000_000, learningRate: 0.25, epochs: 5, leastUpdates: 50_000 };

export interface FastTextModel {
  features: string[];
  /** [features, size] */
  embedding: Float32Array;
  /** [styles, size] */
  output: Float32Array;
}

const { size } = FAST_TEXT;

/** The empty word marks both ends, and acts as the bias. */
function features(sentence: string[]): string[] {
  const all = [...sentence, ''];
  return [...all, ...all.map((word, index) => `${sentence[index - 1] ?? ''} ${word}`)];
}

const known = (ids: number[]): number[] => ids.filter((id) => id !== UNKNOWN);

/** Fills `hidden` with the mean embedding, and `scores` with each style's logit. */
function forward(
  { embedding, output }: FastTextModel,
  ids: number[],
  hidden: Float32Array,
  scores: Float32Array,
): void {
  hidden.fill(0);
  for (const id of ids) for (let at = 0; at < size; at++) hidden[at] += embedding[id * size + at] / ids.length;
  scores.fill(0);
  for (let style = 0; style < scores.length; style++) {
    for (let at = 0; at < size; at++) scores[style] += output[style * size + at] * hidden[at];
  }
}

export function trainFastText(sentences: StyledSentences, settings = FAST_TEXT): FastTextModel {
  const random = new Random('fastText');
  const featured = sentences.map((lines) => lines.map(features));
  const { words } = commonWords(featured.flat(), settings.features);
  const examples = labelled(featured, words).map((example) => ({ ...example, ids: known(example.ids) }));
  const embedding = new Float32Array((FIRST_WORD + words.length) * size).map(() => (2 * random.next() - 1) / size);
  const output = new Float32Array(sentences.length * size);
  const model = { features: words, embedding, output };

  const [hidden, gradient, scores] = [size, size, sentences.length].map((length) => new Float32Array(length));
  const updates = Math.max(settings.leastUpdates, settings.epochs * examples.length);
  for (let update = 0; update < updates; update++) {
    if (update % examples.length === 0) random.shuffle(examples);
    const { ids, style, weight } = examples[update % examples.length];
    const rate = weight * settings.learningRate * (1 - update / updates);
    forward(model, ids, hidden, scores);
    const highest = scores[argMax(scores)];
    let total = 0;
    for (let each = 0; each < scores.length; each++) total += scores[each] = Math.exp(scores[each] - highest);
    gradient.fill(0);
    for (let each = 0; each < scores.length; each++) {
      const step = rate * (+(each === style) - scores[each] / total);
      for (let at = 0; at < size; at++) {
        gradient[at] += (step * output[each * size + at]) / ids.length;
        output[each * size + at] += step * hidden[at];
      }
    }
    for (const id of ids) for (let at = 0; at < size; at++) embedding[id * size + at] += gradient[at];
  }
  return model;
}

export function fastTextClassifier(model: FastTextModel): Classifier {
  const vocabulary = new Vocabulary(model.features);
  const [hidden, scores] = [size, model.output.length / size].map((length) => new Float32Array(length));
  return async (sentences) =>
    sentences.map((sentence) => {
      forward(model, known(vocabulary.encode(features(sentence))), hidden, scores);
      return argMax(scores);
    });
}
