// What the autoencoders learn to undo. A sentence's style words are swapped for the other style's, so the decoder can
// only get them back from the style in the latent. That is what lets a generator change them by moving the latent.
import { UNKNOWN } from '../../runtime/src/text/vocabulary.js';
import type { Sentence } from '../data/batches.js';
import type { Session } from '../method.js';
import { Random } from '../random.js';
import { Spans } from '../sast/spans.js';
import { widthOf, type Example } from './feeds.js';
import type { CaeSettings } from './settings.js';

type Chances = Record<'disguise' | 'word', number>;
export type Noise = (sentences: Sentence[], random: Random) => Example[];

export function noise(session: Session<CaeSettings>): { warmUp: Noise; main: Noise } {
  const { config, dataset, lexicon, ngrams, fluency } = session;
  const { disguise, wordNoise, mainNoise } = config.model;
  const spans = disguise > 0 && new Spans(dataset, lexicon, ngrams, fluency, new Random(config.seed, 'spans'));

  function example({ tokens, style }: Sentence, room: number, chances: Chances, random: Random): Example {
    const disguised =
      spans && random.chance(chances.disguise) ? spans.disguise(tokens, style, 1 - style, random) : tokens;
    const { data, total } = dataset.sentences[1 - style];
    const source = (disguised.length <= room ? disguised : tokens).map((token) =>
      token !== UNKNOWN && random.chance(chances.word) ? data[random.below(total)] : token,
    );
    return { source, tokens, style };
  }

  const at =
    (chances: Chances): Noise =>
    (sentences, random) => {
      const room = widthOf(sentences) - 1;
      return sentences.map((sentence) => example(sentence, room, chances, random));
    };
  return { warmUp: at({ disguise, word: wordNoise }), main: at({ disguise: 1, word: mainNoise }) };
}
