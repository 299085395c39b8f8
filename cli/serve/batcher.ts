// Merges the texts of concurrent requests. Nothing waits for a batch to fill: a free runner takes what has come
// meanwhile, so a lone request pays no delay and batches grow with the load.

/** Gives one result for each text. It is given one batch at a time. */
export type Runner<Work> = (work: Work, texts: string[]) => Promise<unknown[]>;

const BATCH_TEXTS = 256;
const BATCH_CHARACTERS = 2 ** 15;

interface Request {
  texts: string[];
  results: unknown[];
  /** How many of the texts have gone to a runner, and how many have come back. */
  sent: number;
  answered: number;
  failed: boolean;
  isAbandoned(): boolean;
  resolve(results: unknown[]): void;
  reject(error: unknown): void;
}

/** The texts of one request that are in one batch. */
interface Part {
  request: Request;
  from: number;
  texts: string[];
}

export class Abandoned extends Error {}

export class Batcher<Work> {
  /** Texts that wait or are being worked on. */
  pending = 0;
  readonly done = { texts: 0, batches: 0 };
  /** Only requests for the same work can share a batch. The lines take turns, and so do the requests in a line. */
  private readonly lines = new Map<string, { work: Work; requests: Request[] }>();
  private readonly free: Runner<Work>[];
  private scheduled = false;

  constructor(runners: Runner<Work>[]) {
    this.free = [...runners];
  }

  /** The texts' results, in order. Once `isAbandoned` holds, those that still wait are dropped. */
  submit(work: Work, texts: string[], isAbandoned: () => boolean = () => false): Promise<unknown[]> {
    if (texts.length === 0) return Promise.resolve([]);
    return new Promise((resolve, reject) => {
      const key = JSON.stringify(work);
      const line = this.lines.get(key) ?? { work, requests: [] };
      line.requests.push({ texts, results: [], sent: 0, answered: 0, failed: false, isAbandoned, resolve, reject });
      this.lines.set(key, line);
      this.pending += texts.length;
      if (this.scheduled || this.free.length === 0) return;
      // Requests that arrived together are read in the same turn of the event loop.
      this.scheduled = true;
      setImmediate(() => {
        this.scheduled = false;
        this.dispatch();
      });
    });
  }

  private dispatch(): void {
    while (this.free.length > 0 && this.lines.size > 0) {
      const [[key, line]] = this.lines;
      const parts = this.take(line.requests);
      this.lines.delete(key);
      if (line.requests.length > 0) this.lines.set(key, line);
      if (parts.length > 0) void this.run(this.free.pop()!, line.work, parts);
    }
  }

  private take(requests: Request[]): Part[] {
    const parts: Part[] = [];
    let [count, characters] = [0, 0];
    const hasRoom = (): boolean => count < BATCH_TEXTS && characters < BATCH_CHARACTERS;
    while (requests.length > 0 && hasRoom()) {
      const request = requests.shift()!;
      const { texts, sent: from } = request;
      if (request.failed || request.isAbandoned()) {
        this.pending -= texts.length - from;
        request.reject(new Abandoned());
        continue;
      }
      for (; request.sent < texts.length && hasRoom(); count++) characters += texts[request.sent++].length;
      parts.push({ request, from, texts: texts.slice(from, request.sent) });
      if (request.sent < texts.length) requests.push(request);
    }
    return parts;
  }

  private async run(runner: Runner<Work>, work: Work, parts: Part[]): Promise<void> {
    try {
      await this.answer(runner, work, parts);
    } catch {
      // Each request gets a second try alone: a process that died is replaced, and a text that breaks one fails only
      // its own request.
      for (const part of parts) {
        await this.answer(runner, work, [part]).catch((error: unknown) => {
          this.pending -= part.texts.length;
          part.request.failed = true;
          part.request.reject(error);
        });
      }
    }
    this.free.push(runner);
    this.dispatch();
  }

  private async answer(runner: Runner<Work>, work: Work, parts: Part[]): Promise<void> {
    const results = await runner(
      work,
      parts.flatMap(({ texts }) => texts),
    );
    this.pending -= results.length;
    this.done.texts += results.length;
    this.done.batches++;
    let next = 0;
    for (const { request, from, texts } of parts) {
      for (let index = 0; index < texts.length; index++) request.results[from + index] = results[next++];
      if ((request.answered += texts.length) === request.texts.length) request.resolve(request.results);
    }
  }
}
