import { PAD } from '../text/vocabulary.js';
import { Decoding, rowOf } from './decoding.js';
import { advance, emptyDraft, finished, Rules, type Draft, type Move } from './draft.js';
import type { Network } from './graph.js';
import type { Hypothesis, Request, SearchOptions } from './types.js';

/** A draft this far below its sentence's best, in log probability, is given up. */
const MARGIN = 8;

interface Row {
  owner: number;
  draft: Draft;
}

/** Beam search. For each request, up to twice `width` distinct rewrites, likeliest first. */
export async function beam(
  network: Network,
  requests: readonly Request[],
  width: number,
  options: SearchOptions = {},
): Promise<Hypothesis[][]> {
  if (requests.length === 0) return [];
  const rules = new Rules(network.copy, options);
  const decoding = await Decoding.start(network, requests);
  const results = requests.map(() => new Map<string, Draft>());
  let rows: Row[] = requests.map((request, owner) => ({ owner, draft: emptyDraft(request) }));

  while (rows.length > 0) {
    options.signal?.throwIfAborted();
    const { gate, pointer } = await decoding.step(
      rows.map(({ draft }) => draft.tokens.at(-1) ?? PAD),
      rows.map(({ draft }) => draft.cursor),
    );

    const steps = requests.map((): { row: number; move: Move; total: number }[] => []);
    const offer = (row: number, moves: Move[], gateScore: number): void => {
      const { owner, draft } = rows[row];
      for (const { token, origin, score } of moves) {
        const move = { token, origin, score: score + gateScore };
        steps[owner].push({ row, move, total: draft.score + move.score });
      }
    };
    const writeScores = rows.map(({ draft }, row) => {
      if (!network.copy) return 0;
      const odds = rules.gate(draft, gate.data[row]);
      offer(row, rules.copies(draft, rowOf(pointer, row), width), odds.copy);
      return odds.write;
    });
    for (const list of steps) list.sort((a, b) => b.total - a.total);
    // The word scores are the costly part, and a row needs them only if writing could earn it a place.
    const writers = [...rows.keys()].filter((row) => {
      const { owner, draft } = rows[row];
      const bar = Math.max(steps[owner][width - 1]?.total ?? -Infinity, (steps[owner][0]?.total ?? -Infinity) - MARGIN);
      return draft.score + writeScores[row] > bar;
    });
    if (writers.length > 0) {
      const logits = await decoding.logits(writers);
      writers.forEach((row, at) =>
        offer(row, rules.words(rows[row].draft, rowOf(logits, at), width), writeScores[row]),
      );
    }

    const next: (Row & { parent: number })[] = [];
    steps.forEach((list, owner) => {
      list.sort((a, b) => b.total - a.total);
      const seen = new Set<string>();
      for (const { row, move, total } of list) {
        if (seen.size === width || total < list[0].total - MARGIN) break;
        const draft = advance(rows[row].draft, move);
        // Writing a word and copying the same word are one rewrite.
        const text = draft.tokens.join();
        if (seen.has(text)) continue;
        seen.add(text);
        if (!draft.done) next.push({ owner, draft, parent: row });
        else if (!results[owner].has(text)) results[owner].set(text, draft);
      }
    });
    const bestDone = results.map((done) => Math.max(...[...done.values()].map(({ score }) => score)));
    const open = next.filter(({ owner, draft }) => results[owner].size < width || draft.score > bestDone[owner]);
    decoding.select(open.map(({ parent }) => parent));
    rows = open;
  }
  return results.map((done) =>
    [...done.values()]
      .sort((a, b) => b.score - a.score)
      .slice(0, 2 * width)
      .map((draft) => finished(draft, network.copy)),
  );
}
