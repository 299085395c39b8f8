/** Each style's texts, each as its features: `[style][text][feature]`. */
export type Featured = string[][][];

/** How often each feature occurs in each style. */
export class Counts {
  readonly byFeature = new Map<string, number[]>();
  readonly totals: number[];

  constructor(texts: Featured) {
    this.totals = texts.map(() => 0);
    texts.forEach((ofStyle, style) => {
      for (const features of ofStyle) {
        this.totals[style] += features.length;
        for (const feature of features) {
          let counts = this.byFeature.get(feature);
          if (!counts) this.byFeature.set(feature, (counts = texts.map(() => 0)));
          counts[style]++;
        }
      }
    });
  }
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The words that most mark a style against the rest, being both frequent in it and rare outside. */
export function markers({ byFeature, totals }: Counts, style: number, most: number): string[] {
  const [inside, outside] = [totals[style], sum(totals) - totals[style]];
  const scored: [string, number][] = [];
  for (const [word, counts] of byFeature) {
    const [here, elsewhere] = [counts[style] + 0.5, sum(counts) - counts[style] + 0.5];
    const ratio = here / (inside + 1) / (elsewhere / (outside + 1));
    // Without a floor on the ratio, a slight lean in "the" outscores every telling word.
    if (ratio >= 3 && counts[style] > 1) scored.push([word, Math.sqrt(here) * Math.log(ratio)]);
  }
  return scored
    .sort((a, b) => b[1] - a[1])
    .slice(0, most)
    .map(([word]) => word);
}

/** Naive Bayes' accuracy on a held-out fifth, with every style weighing the same. Undefined for too few texts. */
export function heldOutAccuracy(texts: Featured): number | undefined {
  if (texts.some((ofStyle) => ofStyle.length < 25)) return undefined;
  const { byFeature, totals } = new Counts(texts.map((ofStyle) => ofStyle.filter((_, index) => index % 5 !== 0)));
  const recalls = texts.map((ofStyle, style) => {
    const credits = ofStyle
      .filter((_, index) => index % 5 === 0)
      .map((features) => {
        const scores = totals.map(() => 0);
        for (const feature of features) {
          byFeature
            .get(feature)
            ?.forEach((count, other) => (scores[other] += Math.log((count + 1) / (totals[other] + byFeature.size))));
        }
        const best = Math.max(...scores);
        return scores[style] === best ? 1 / scores.filter((score) => score === best).length : 0;
      });
    return sum(credits) / credits.length;
  });
  return sum(recalls) / recalls.length;
}

const HABITS = [/^\P{L}*\p{Lu}/u, /\p{Lu}/u, /\p{Ll}/u, / [.,!?;:]/, /\S[.,!?;:]/, / ['’]|['’] | n['’]t/];

/** What a text shows of case and spacing, and nothing of its words. */
export function surface(text: string): string[] {
  return HABITS.map((habit, index) => `${index}${habit.test(text)}`);
}
