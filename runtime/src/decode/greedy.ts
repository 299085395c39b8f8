import { PAD } from '../text/vocabulary.js';
import { Decoding, rowOf } from './decoding.js';
import { advance, emptyDraft, finished, Rules } from './draft.js';
import type { Network } from './graph.js';
import type { Hypothesis, Request, SearchOptions } from './types.js';

/** Dropping finished rows copies the rest, so it waits until this share of the batch has finished. */
const DROP_AT = 0.2;

/**
 * Takes the likeliest move at each step. A copy decoder first decides whether to write or to copy, and only then what:
 * comparing single moves would favour copying, as the chance of writing is spread over many words.
 */
export async function greedy(
  network: Network,
  requests: readonly Request[],
  options: SearchOptions = {},
): Promise<Hypothesis[]> {
  if (requests.length === 0) return [];
  const rules = new Rules(network.copy, options);
  const decoding = await Decoding.start(network, requests);
  const drafts = requests.map(emptyDraft);
  let owners = [...requests.keys()];

  for (;;) {
    options.signal?.throwIfAborted();
    const { gate, pointer } = await decoding.step(
      owners.map((owner) => drafts[owner].tokens.at(-1) ?? PAD),
      owners.map((owner) => drafts[owner].cursor),
    );

    const writers: number[] = [];
    owners.forEach((owner, row) => {
      const draft = drafts[owner];
      if (draft.done) return;
      const odds = network.copy && rules.gate(draft, gate.data[row]);
      if (!odds || odds.write > odds.copy) writers.push(row);
      else drafts[owner] = advance(draft, rules.copies(draft, rowOf(pointer, row), 1)[0]);
    });
    if (writers.length > 0) {
      const logits = await decoding.logits(writers);
      writers.forEach((row, index) => {
        const draft = drafts[owners[row]];
        const [word] = rules.words(draft, rowOf(logits, index), 1);
        const move = word ?? (network.copy ? rules.copies(draft, rowOf(pointer, row), 1)[0] : undefined);
        drafts[owners[row]] = move ? advance(draft, move) : { ...draft, done: true };
      });
    }

    const open = [...owners.keys()].filter((row) => !drafts[owners[row]].done);
    if (open.length === 0) return drafts.map((draft) => finished(draft, network.copy));
    if (open.length <= owners.length * (1 - DROP_AT)) {
      decoding.select(open);
      owners = open.map((row) => owners[row]);
    }
  }
}
