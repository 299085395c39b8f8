// What every device is asked to compute. It runs in Node and in the page, and its answers are plain data.
import { beam } from '../../runtime/src/decode/beam.js';
import { classify } from '../../runtime/src/decode/classify.js';
import { Decoding, rowOf } from '../../runtime/src/decode/decoding.js';
import type { Network } from '../../runtime/src/decode/graph.js';
import { greedy } from '../../runtime/src/decode/greedy.js';
import type { Hypothesis, Request } from '../../runtime/src/decode/types.js';
import type { Backend } from '../../runtime/src/devices/backend.js';
import { openSessions } from '../../runtime/src/devices/sessions.js';
import type { Bundle } from '../../runtime/src/load/bundle.js';
import { PAD } from '../../runtime/src/text/vocabulary.js';

/** The decoder's scores for one move. `pointer` holds only the positions that may be copied, from `cursor` on. */
export interface Step {
  cursor: number;
  logits: number[];
  gate: number[];
  pointer: number[];
}

export interface Findings {
  probabilities: number[][];
  greedy: Hypothesis[];
  beam: Hypothesis[];
  /** [request][move] */
  steps: Step[][];
  /** Whether the decoder's state stays on the device between steps. */
  resident: boolean;
}

/** Leads the decoder along given rewrites, so that every device scores the same moves. */
async function follow(network: Network, requests: Request[], paths: Hypothesis[]): Promise<Step[][]> {
  const decoding = await Decoding.start(network, requests);
  const steps = requests.map((): Step[] => []);
  let owners = [...requests.keys()];
  for (let at = 0; owners.length > 0; at++) {
    const previous = owners.map((owner) => paths[owner].tokens[at - 1] ?? PAD);
    const cursors = owners.map((owner) => 1 + Math.max(-1, ...(paths[owner].origins?.slice(0, at) ?? [])));
    const { gate, pointer } = await decoding.step(previous, cursors);
    const logits = await decoding.logits([...owners.keys()]);
    owners.forEach((owner, row) => {
      steps[owner][at] = {
        cursor: cursors[row],
        logits: [...rowOf(logits, row)],
        gate: gate ? [...rowOf(gate, row)] : [],
        pointer: pointer ? [...rowOf(pointer, row).subarray(cursors[row], requests[owner].tokens.length + 1)] : [],
      };
    });
    // Rows are dropped, reordered and once repeated, as a search does to the state that stays on a device.
    const rows = [...owners.keys(), ...(at === 0 ? [0] : [])].filter((row) => at < paths[owners[row]].tokens.length);
    if (at % 2 === 1) rows.reverse();
    if (rows.length > 0) decoding.select(rows);
    owners = rows.map((row) => owners[row]);
  }
  return steps;
}

/** Without `paths`, the decoder follows its own greedy rewrites. */
export async function probe(network: Network, requests: Request[], paths?: Hypothesis[]): Promise<Findings> {
  const sentences = requests.map(({ tokens }) => tokens);
  const rewrites = await greedy(network, requests);
  const zeros = requests.map(() => 0);
  const outputs = await (await Decoding.start(network, requests)).step(zeros, zeros);
  return {
    resident: outputs.next_state.take !== undefined,
    probabilities: (await classify(network, sentences)).map((row) => [...row]),
    greedy: rewrites,
    beam: (await beam(network, requests, 3)).map(([best]) => best),
    steps: await follow(network, requests, paths ?? rewrites),
  };
}

export async function probeBundle(bundle: Bundle, backend: Backend, requests: Request[], paths: Hypothesis[]) {
  const sessions = await openSessions(bundle, backend);
  try {
    return await sessions.use((network) => probe(network, requests, paths));
  } finally {
    await sessions.release();
  }
}
