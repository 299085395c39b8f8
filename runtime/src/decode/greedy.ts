import { PAD } from '../text/vocabulary.js';
import { Decoding, rowOf } from './decoding.js';
import { advance, emptyDraft, finished, Rules, type Draft, type Move } from './draft.js';
import type { Network } from './graph.js';
import type { Hypothesis, Request, SearchOptions } from './types.js';

/** Dropping finished rows copies the rest, so it waits until this share of the batch has finished. */
const DROP_AT = 0.15;
/** A run costs about as much as this many steps, so it is worth guessing until it has that many, over all its rows. */
const STEPS_A_RUN = 20;
/** Even a large batch gains from one guess, which halves the passes over the encoder's states and the word table. */
const FEWEST_STEPS = 2;

/**
 * Takes the likeliest move at each step. A copy decoder first decides whether to write or to copy, and only then what:
 * comparing single moves would favour copying, as the chance of writing is spread over many words.
 *
 * Most moves copy the next word. A run therefore scores several steps along the source, and keeps them
 * for as long as each was fed what the move before it turned out to be.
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
  /** Where each draft is expected to copy next. */
  const expected = requests.map(() => 0);
  let owners = [...requests.keys()];

  for (;;) {
    options.signal?.throwIfAborted();
    let steps = network.drafts ? Math.max(FEWEST_STEPS, Math.ceil(STEPS_A_RUN / owners.length)) : 1;
    if (steps > 1) {
      steps = Math.min(steps, 1 + Math.max(...owners.map((owner) => requests[owner].tokens.length - expected[owner])));
    }
    const previous: number[] = [];
    const cursors: number[] = [];
    for (const owner of owners) {
      const { tokens, cursor, request } = drafts[owner];
      previous.push(tokens.at(-1) ?? PAD);
      cursors.push(cursor);
      for (let step = 1; step < steps; step++) {
        const passed = Math.min(expected[owner] + step, request.tokens.length);
        previous.push(request.tokens[passed - 1]);
        cursors.push(passed);
      }
    }
    const { gate, pointer } = await decoding.step(previous, cursors);
    const bestCopy = (draft: Draft, at: number): Move => rules.copies(draft, rowOf(pointer, at), 1)[0];

    const writers: number[] = [];
    /** For each row, the last of its steps that holds. */
    const reached = owners.map((owner, row) => {
      let at = row * steps;
      for (let draft = drafts[owner]; !draft.done; at++) {
        const odds = network.copy && rules.gate(draft, gate.data[at]);
        if (!odds || odds.write > odds.copy) {
          writers.push(at);
          break;
        }
        draft = drafts[owner] = advance(draft, bestCopy(draft, at));
        expected[owner] = draft.cursor;
        if (draft.done || (at + 1) % steps === 0 || draft.cursor !== cursors[at + 1]) break;
      }
      return at;
    });
    if (writers.length > 0) {
      const logits = await decoding.logits(writers);
      writers.forEach((at, index) => {
        const owner = owners[Math.floor(at / steps)];
        const draft = drafts[owner];
        // While it writes, a copy decoder points at the word that it means to keep next.
        const kept = network.copy ? bestCopy(draft, at) : undefined;
        const move = rules.words(draft, rowOf(logits, index), 1).at(0) ?? kept;
        drafts[owner] = move ? advance(draft, move) : { ...draft, done: true };
        expected[owner] = kept?.origin ?? 0;
      });
    }

    const open = [...owners.keys()].filter((row) => !drafts[owners[row]].done);
    if (open.length === 0) return drafts.map((draft) => finished(draft, network.copy));
    if (steps > 1 || open.length <= owners.length * (1 - DROP_AT)) {
      decoding.select(open.map((row) => reached[row]));
      owners = open.map((row) => owners[row]);
    }
  }
}
