/** Gathers the steps between two progress reports. */
export class Meter {
  /** The time spent inside steps since the start. */
  stepSeconds = 0;
  private since = performance.now();
  private sentences = 0;
  private seconds = 0;
  private readonly losses = new Map<string, { sum: number; count: number }>();

  /** Seconds since the last report. */
  get age(): number {
    return (performance.now() - this.since) / 1000;
  }

  add({ losses, sentences }: { losses: Record<string, number>; sentences: number }, seconds: number): void {
    this.sentences += sentences;
    this.seconds += seconds;
    this.stepSeconds += seconds;
    for (const [name, value] of Object.entries(losses)) {
      const { sum, count } = this.losses.get(name) ?? { sum: 0, count: 0 };
      this.losses.set(name, { sum: sum + value, count: count + 1 });
    }
  }

  /** The means since the last report. */
  take(): { losses: Record<string, number>; sentencesPerSecond: number } {
    const losses = Object.fromEntries([...this.losses].map(([name, { sum, count }]) => [name, sum / count]));
    const sentencesPerSecond = Math.round(this.sentences / this.seconds);
    this.losses.clear();
    [this.since, this.sentences, this.seconds] = [performance.now(), 0, 0];
    return { losses, sentencesPerSecond };
  }
}
