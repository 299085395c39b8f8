// The syntactic labels of SAST's second task.
import { createRequire } from 'node:module';
import { NUMBER, type Vocabulary } from '../../runtime/src/text/vocabulary.js';
import type { Sequences } from './dataset.js';

/** The Penn Treebank's labels. Label 0 ends a sentence, and the one after these stands for any other. */
const PENN = `END CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG
  VBN VBP VBZ WDT WP WP$ WRB . , :`.split(/\s+/);
const PENN_IDS = new Map(PENN.map((tag, id) => [tag, id]));

/** Words that are common in English of any kind, and in few other languages. */
const ENGLISH = 'the and is was are were you it of to that this with not my they have'.split(' ');
const ENGLISH_SHARE = 0.06;

export interface Tagger {
  /** The number of labels. */
  readonly size: number;
  /** The labels' names, where they are the Penn Treebank's. */
  readonly names?: readonly string[];
  tag(tokens: ArrayLike<number>): number[];
}

interface WinkTagger {
  tagRawTokens(tokens: string[]): { pos: string }[];
}

function englishTagger(vocabulary: Vocabulary): Tagger {
  const wink = (createRequire(import.meta.url)('wink-pos-tagger') as () => WinkTagger)();
  const spelling = (id: number): string => {
    // An unknown word is most often a name. The tagger looks words up in a plain object, which has a `constructor`.
    const word = vocabulary.word(id) ?? 'Xyz';
    return word === NUMBER ? '2' : word in Object.prototype ? 'thing' : word;
  };
  return {
    size: PENN.length + 1,
    names: PENN,
    tag: (tokens) => wink.tagRawTokens(Array.from(tokens, spelling)).map(({ pos }) => PENN_IDS.get(pos) ?? PENN.length),
  };
}

/** Gives each word the label that the user gave it most often. It labels the sentences that the model writes. */
function commonestTagger(words: number, sentences: Sequences[], tags: Sequences[], count: number): Tagger {
  const seen = Array.from({ length: words }, () => new Map<number, number>());
  sentences.forEach(({ data, total }, style) => {
    for (let at = 0; at < total; at++) {
      const tag = tags[style].data[at];
      seen[data[at]].set(tag, (seen[data[at]].get(tag) ?? 0) + 1);
    }
  });
  const commonest = seen.map((counts) => [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0);
  return { size: count + 1, tag: (tokens) => Array.from(tokens, (token) => commonest[token] + 1) };
}

export function chooseTagger(
  vocabulary: Vocabulary,
  sentences: Sequences[],
  given?: { tags: Sequences[]; count: number },
): Tagger | undefined {
  if (given) return commonestTagger(vocabulary.size, sentences, given.tags, given.count);
  const sample = sentences.flatMap((ofStyle) => [...ofStyle.spread(2000)].flatMap((tokens) => [...tokens]));
  const english = sample.filter((id) => ENGLISH.includes(vocabulary.word(id) ?? '')).length;
  return english >= ENGLISH_SHARE * sample.length ? englishTagger(vocabulary) : undefined;
}
