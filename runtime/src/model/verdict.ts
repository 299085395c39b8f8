import type { Piece } from '../text/piece.js';
import type { Classification, Verdict } from '../types.js';

/** Float32 sums differ in their last digits with the batch's shape. Four decimals leave those out. */
export const rounded = (probability: number): number => Math.round(probability * 1e4) / 1e4;

/** The index of the highest probability, leaving out `except`. */
export function likeliest(probabilities: ArrayLike<number>, except = -1): number {
  let best = except === 0 ? 1 : 0;
  for (let style = best + 1; style < probabilities.length; style++) {
    if (style !== except && probabilities[style] > probabilities[best]) best = style;
  }
  return best;
}

function verdict(styles: readonly string[], probabilities: ArrayLike<number>): Verdict {
  const best = likeliest(probabilities);
  return {
    style: styles[best],
    confidence: rounded(probabilities[best]),
    probabilities: Object.fromEntries(styles.map((style, index) => [style, rounded(probabilities[index])])),
  };
}

/** A text's classification from those of its pieces. With no piece, every style is as likely. */
export function summarise(styles: readonly string[], pieces: Piece[], rows: Float32Array[]): Classification {
  const length = pieces.reduce((sum, { ids }) => sum + ids.length, 0);
  const mean = styles.map((_, style) =>
    length === 0
      ? 1 / styles.length
      : rows.reduce((sum, row, at) => sum + row[style] * pieces[at].ids.length, 0) / length,
  );
  const sentences = pieces.map(({ document, tokens }, at) => ({
    ...document.plain.locate(tokens[0].start, tokens[tokens.length - 1].end),
    ...verdict(styles, rows[at]),
  }));
  return { ...verdict(styles, mean), sentences };
}
