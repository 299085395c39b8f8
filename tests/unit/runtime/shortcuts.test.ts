// Drafts, dropped rows, reused buffers and word scores on demand must all give plain greedy decoding's tokens.
import { afterAll, describe, expect, it } from 'vitest';
import { exportBundle } from '../../../export/export.js';
import { sentenceFeeds } from '../../../runtime/src/decode/decoding.js';
import { advance, emptyDraft, finished, Rules } from '../../../runtime/src/decode/draft.js';
import { floats, ints, Scratch } from '../../../runtime/src/decode/graph.js';
import { greedy } from '../../../runtime/src/decode/greedy.js';
import { nodeDevices } from '../../../runtime/src/devices/node.js';
import { openSessions } from '../../../runtime/src/devices/sessions.js';
import { readBundle } from '../../../runtime/src/load/bundle.js';
import { nodeFiles } from '../../../runtime/src/load/node-files.js';
import { FIRST_WORD, PAD, UNKNOWN } from '../../../runtime/src/text/vocabulary.js';
import { Random } from '../../../train/random.js';
import { tinyCheckpoint } from '../../support/bundles.js';
import { tempFolder } from '../../support/cli.js';

const random = new Random('shortcuts');
const REQUESTS = Array.from({ length: 48 }, (_, at) => {
  const tokens = Array.from({ length: 1 + (at % 24) }, () =>
    random.chance(0.1) ? UNKNOWN : FIRST_WORD + random.below(28),
  );
  const target = random.below(2);
  return { tokens, source: 1 - target, target, locked: tokens.map(() => random.chance(0.1)) };
});

/** One sentence, one step a run, and every graph at every step. */
async function plainGreedy(network, request, options) {
  const rules = new Rules(network.copy, options);
  const feeds = { ...sentenceFeeds([request.tokens]), source: ints([request.source]), target: ints([request.target]) };
  Object.assign(feeds, await network.encoder.run(feeds));
  Object.assign(feeds, await network.generator?.run(feeds));
  let draft = emptyDraft(request);
  while (!draft.done) {
    const step = { previous: ints([draft.tokens.at(-1) ?? PAD]), cursor: ints([draft.cursor]) };
    const outputs = await network.decoder.run({ ...feeds, ...step });
    for (const [name, value] of Object.entries(outputs)) feeds[name.replace('next_', '')] = value;
    const { logits } = await network.words.run(feeds);
    const odds = network.copy ? rules.gate(draft, outputs.gate.data[0]) : { write: 1, copy: 0 };
    const moves =
      odds.write > odds.copy ? rules.words(draft, logits.data, 1) : rules.copies(draft, outputs.pointer.data, 1);
    draft = advance(draft, moves[0]);
  }
  return finished(draft, network.copy);
}

async function open(kind, int8) {
  const { checkpoint } = tinyCheckpoint(
    kind,
    kind === 'sast-fast' ? { 'model.embedding': 32, 'model.hidden': 24 } : {},
  );
  // Like a trained one, this copy decoder mostly goes on to the next word. Large weights make each choice depend on the words.
  if (checkpoint.decoding.copy) {
    const { embedding, 'jumps.bias': jumps, 'gate.bias': gate } = checkpoint.tensors;
    embedding.data.set(embedding.data.map((x) => 5 * x));
    jumps.data.set([12, 8, 4]);
    gate.data.fill(-0.5);
  }
  const folder = tempFolder();
  await exportBundle(checkpoint, folder, { int8 });
  const backend = await nodeDevices().drivers.cpu.start({ threads: 1 });
  return openSessions(await readBundle(folder, nodeFiles, {}), backend);
}

const moves = (rewrites) => rewrites.map(({ tokens, origins }) => ({ tokens, origins }));

async function inBatches(network, rows, options) {
  const rewrites = [];
  for (let at = 0; at < REQUESTS.length; at += rows) {
    rewrites.push(...(await greedy(network, REQUESTS.slice(at, at + rows), options)));
  }
  return rewrites;
}

describe.each([
  ['sast-fast', false],
  ['sast-fast', true],
  ['sast-small', false],
  ['cae-fast', false],
])('%s (int8: %s)', async (kind, int8) => {
  const sessions = await open(kind, int8);
  afterAll(() => sessions.release());

  it.each([0.5, 0.7])("gives plain greedy decoding's tokens in any batch, at strength %s", (strength) =>
    sessions.use(async (network) => {
      const plain = [];
      for (const request of REQUESTS) plain.push(await plainGreedy(network, request, { strength }));
      for (const rows of [1, 3, 48]) expect(moves(await inBatches(network, rows, { strength }))).toEqual(moves(plain));
    }),
  );

  it.runIf(kind === 'sast-fast')('needs fewer runs with drafts, though they break at writes and at jumps', () =>
    sessions.use(async (network) => {
      const count = async (drafts) => {
        let runs = 0;
        const decoder = { run: (feeds) => (runs++, network.decoder.run(feeds)) };
        return { rewrites: await inBatches({ ...network, decoder, drafts }, 1, {}), runs };
      };
      const [drafted, stepped] = [await count(network.drafts), await count(false)];
      expect(moves(drafted.rewrites)).toEqual(moves(stepped.rewrites));
      expect(drafted.runs).toBeLessThan(0.8 * stepped.runs);
      const pairs = drafted.rewrites.flatMap(({ origins }) => origins.map((origin, at) => [origins[at - 1], origin]));
      expect(pairs.filter(([, origin]) => origin < 0).length).toBeGreaterThan(10);
      expect(pairs.filter(([before, origin]) => before >= 0 && origin > before + 1).length).toBeGreaterThan(10);
    }),
  );
});

it('takes rows into the same memory for one name, and into new memory when they do not fit', () => {
  const [scratch, value] = [new Scratch(), floats([1, 2, 3, 4, 5, 6], [3, 2])];
  const first = scratch.take('a', value, [1, 2]);
  expect(scratch.take('b', value, [0, 0]).data.buffer).not.toBe(first.data.buffer);
  expect(first).toEqual(floats([3, 4, 5, 6], [2, 2]));
  expect(scratch.take('a', value, [0]).data.buffer).toBe(first.data.buffer);
  expect(scratch.take('a', value, [2, 0, 1, 1])).toEqual(floats([5, 6, 1, 2, 3, 4, 3, 4], [4, 2]));
});
