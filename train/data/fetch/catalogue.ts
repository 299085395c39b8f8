import { splitDetox } from './detox.js';

/** A corpus's files by their paths in its folder. */
export type Files = Record<string, string | Uint8Array>;

export interface Download {
  /** `OWNER/REPOSITORY/COMMIT/PATH` on GitHub. */
  path: string;
  /** What `git hash-object` gives for the file. */
  blob: string;
  /** The files that it becomes. */
  unpack(bytes: Buffer): Files;
}

export interface Published {
  about: string;
  terms: string[];
  downloads: Download[];
}

export const GITHUB = 'https://raw.githubusercontent.com';

const LI = 'lijuncen/Sentiment-and-Style-Transfer/14a48fa3f49a5d0020083830901037a4640deab4/data/yelp';
const SHEN = 'shentianxiao/language-style-transfer/f078a9d342705ea62b04dd3ac5926d3467c2ac63/data/yelp';
const LUO = 'luofuli/DualRL/f412d903de683cf00ca471a1e413f916911a811c';
const LIU = 'yixinL7/Direct-Style-Transfer/9ff459e76dde143b5280ce9bf6669f8485b7cb66';

const YELP_TERMS = "The reviews belong to Yelp, whose terms a repository's licence may not cover.";

/** A file for each sentiment. `#` stands for 0 or 1 in `path`, and for negative or positive in `to`. */
function bothSentiments(
  path: string,
  to: string,
  blobs: [string, string],
  convert = (bytes: Buffer): string | Uint8Array => bytes,
): Download[] {
  return ['negative', 'positive'].map((style, index) => ({
    path: path.replace('#', String(index)),
    blob: blobs[index],
    unpack: (bytes) => ({ [to.replace('#', style)]: convert(bytes) }),
  }));
}

export function thirdColumn(bytes: Buffer): string {
  const rows = bytes.toString().trimEnd().split('\n');
  return rows.map((row) => `${(row.split('\t')[2] ?? '').trim()}\n`).join('');
}

export const CATALOGUE: Record<string, Published> = {
  yelp: {
    about:
      'Yelp sentences, negative and positive, in the split of Li et al. 2018, with four references and two systems’ outputs.',
    terms: [
      'Sentences and first references: Li et al. 2018, github.com/lijuncen/Sentiment-and-Style-Transfer, CC BY-SA 4.0.',
      'Further references and the dualrl outputs: Luo et al. 2019, github.com/luofuli/DualRL, MIT.',
      'The dirr outputs: github.com/yixinL7/Direct-Style-Transfer, no licence stated.',
      YELP_TERMS,
    ],
    downloads: [
      ...bothSentiments(`${LI}/sentiment.train.#`, 'train.#', [
        'e99b47df0b0ff84de07ea931769a2b5bb3325ac1',
        '3e8e85b9d6b0b50f26541674d280fbd7c88ee2f8',
      ]),
      ...bothSentiments(`${LI}/sentiment.dev.#`, 'dev.#', [
        '6a3b1edc58b7af4ccf8f1ebb524ae11c4d683ce5',
        '42b3eb75504547c985b3dcfecace0729ab272ace',
      ]),
      ...bothSentiments(`${LI}/sentiment.test.#`, 'test.#', [
        '2644815d5cff0683587f8890337761642ae8ca2b',
        '248f90c61f8c20cb680bc507f587ad75b479c590',
      ]),
      ...bothSentiments(`${LUO}/references/yelp/reference0.#`, 'references/test.#.0', [
        '5b302defbbb23f796b405c71580e69afa92e10d1',
        '7405c42567426f8d7f48c736ea094034ff708a94',
      ]),
      ...bothSentiments(`${LUO}/references/yelp/reference1.#`, 'references/test.#.1', [
        'c77deefbeec2686f71c795a116cd943c96410ca4',
        'af50fb44d440311dbb6fdd282eee5accca9ea805',
      ]),
      ...bothSentiments(`${LUO}/references/yelp/reference2.#`, 'references/test.#.2', [
        '07b87afa334f9517f68efbb05ee1170e15208f08',
        'dd31317e54abab3d651562e77d93fe7bf6dd3e3a',
      ]),
      ...bothSentiments(`${LUO}/references/yelp/reference3.#`, 'references/test.#.3', [
        'd83986c72f77d40e3f30c97682bd62268ab5584f',
        '6e8743c1c111c8e586757fc74cd853b80a99ee0e',
      ]),
      ...bothSentiments(`${LUO}/outputs/yelp/DualRL/test.#.tsf`, 'outputs/dualrl/test.#', [
        'b1015f83ecb1909d27ee531eaeeb37d2f62894b6',
        '16a094e18809c3a38d72f9b0a58a4c28a05897c1',
      ]),
      ...bothSentiments(
        `${LIU}/output/yelp.direct.#.txt`,
        'outputs/dirr/test.#',
        ['1047efd6b092bb5d61bfc5a1a1e3c188fc399b73', 'a673fc2b92c0ac67cbed60de9c6d72b986252622'],
        thirdColumn,
      ),
    ],
  },
  'yelp-shen': {
    about:
      'Yelp sentences in the split of Shen et al. 2017. Its dev set holds the whole test set of yelp, so never mix the two.',
    terms: ['Shen et al. 2017, github.com/shentianxiao/language-style-transfer, Apache-2.0.', YELP_TERMS],
    downloads: [
      ...bothSentiments(`${SHEN}/sentiment.train.#`, 'train.#', [
        '036fc63dbd061c90f6ee7239153a091e65efebaf',
        'bacfff7637e2e98b9c37590c29e81f0ec99bf7ab',
      ]),
      ...bothSentiments(`${SHEN}/sentiment.dev.#`, 'dev.#', [
        '1d011d817f637bece07533d8ef8e70227298f980',
        'f36e27ed83f3581ed17470ed4add7a2e56845df5',
      ]),
      ...bothSentiments(`${SHEN}/sentiment.test.#`, 'test.#', [
        '897fb6c896404c65f6dc062a9827f2d6b586ad59',
        '219a8fb4b7c10520f21422e273dc38c72c0100c9',
      ]),
    ],
  },
  detox: {
    about: 'Toxic comments and their neutral rewrites. The text is offensive.',
    terms: [
      'ParaDetox: Logacheva et al. 2022, github.com/s-nlp/paradetox, CC0-1.0. The rewrites are by Toloka crowd workers.',
    ],
    downloads: [
      {
        path: 's-nlp/paradetox/d97b17d0813539cf05c74f9cdb5e66372704ca57/paradetox/paradetox.tsv',
        blob: '9cb32d6a2ec275a3582fe07d02dbcbf96c0fd75f',
        unpack: (bytes) => splitDetox(bytes),
      },
    ],
  },
};
