// The loop's promises that need no second process. tests/e2e/faults.test.ts has the others.
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { writeCheckpoint } from '../../../train/checkpoint/checkpoint.js';
import { lockFolder } from '../../../train/loop/lock.js';
import { resumedLimit } from '../../../train/loop/resume.js';
import { tempFolder } from '../../support/cli.js';
import { refused } from '../../support/corpora.js';
import { describeTensorflow } from '../../support/tensorflow.js';
import { BRIEF, kept, newRun, shortCorpus, shortFiles, shortSentences, trainTiny } from '../../support/training.js';

const brief = ({ set, ...request }) => trainTiny({ steps: 8, set: { ...BRIEF, ...set }, ...request });
const tensorsOf = async ({ out }) => (await kept(out)).tensors;
const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'base64')]));
const warnings = ({ events }) => events.flatMap(({ type, text }) => (type === 'warning' ? [text] : []));
const pairsFile = (rewrite) =>
  join(tempFolder({ 'pairs.csv': `negative,positive\nthe bad soup .,${rewrite}\n` }), 'pairs.csv');

function copyOf({ out }) {
  const copy = newRun();
  cpSync(out, copy, { recursive: true });
  return copy;
}

/** The same run, stopped at the first report of its main stage and then resumed. */
async function inTwoParts(request) {
  const stop = new AbortController();
  const first = await brief({
    ...request,
    signal: stop.signal,
    report: ({ stage }) => stage === 'main' && stop.abort(),
  });
  expect(first.end).toBe('interrupted');
  return brief({ ...request, out: first.out, resume: true });
}

let finished;
beforeAll(async () => void (finished = await brief({})));

describe('one seed', () => {
  it('gives one result, and another seed another', async () => {
    expect(await tensorsOf(await brief({ seed: 1 }))).toEqual(await tensorsOf(finished));
    expect((await tensorsOf(await brief({ seed: 2 }))).embedding).not.toEqual((await tensorsOf(finished)).embedding);
  });

  // Without splits of its own, this corpus is split by the seed.
  const unsplit = tempFolder(
    Object.fromEntries(
      ['negative', 'positive'].map((style) => [`${style}.txt`, shortSentences('train', style).join('\n')]),
    ),
  );

  it.each([
    [
      "the paper's recipe, with the seed as a setting",
      { preset: 'small', corpus: unsplit, set: { seed: 5, 'model.syntax': true } },
    ],
    [
      'aligned examples, on two threads',
      { pairs: pairsFile('the good soup .'), threads: 2, set: { 'training.pairShare': 0.4 } },
    ],
    ['CAE', { method: 'cae', steps: 12, set: { 'training.warmUpShare': 0.5, 'model.latent': 16 } }],
  ])('gives a resumed run the weights of an unbroken one: %s', async (_, request) => {
    const own = request.method
      ? {
          ...request,
          overrides: new Map(
            Object.entries({
              ...request.set,
              'model.embedding': 8,
              'model.hidden': 8,
              'training.batch': 8,
              'classifier.steps': 2,
              'validation.times': 4,
            }),
          ),
        }
      : request;
    expect(await tensorsOf(await inTwoParts(own))).toEqual(await tensorsOf(await brief(own)));
  });

  describeTensorflow('on the tensorflow engine', () => {
    it('gives a resumed run the weights of an unbroken one', async () => {
      const request = {
        engine: 'tensorflow',
        steps: 4,
        set: { 'validation.sentences': 4, 'training.warmUpShare': 0.25 },
      };
      expect(await tensorsOf(await inTwoParts(request))).toEqual(await tensorsOf(await brief(request)));
    });
  });
});

describe('an existing run', () => {
  it('is not touched without --overwrite, nor with it by a command that cannot start', async () => {
    const out = copyOf(finished);
    await refused(brief({ out }), /already holds a run.*--resume.*--overwrite/);
    await refused(brief({ out, overwrite: true, set: { 'training.batch': 0 } }), /training\.batch/);
    await refused(brief({ out, overwrite: true, corpus: join(out, 'absent') }), /absent/);
    expect(contents(out)).toEqual(contents(finished.out));
  });

  it('is replaced with --overwrite, and other files stay', async () => {
    const out = copyOf(finished);
    writeFileSync(join(out, 'notes.txt'), 'mine');
    await brief({ out, overwrite: true, seed: 2, steps: 1 });
    for (const which of ['last', 'best']) expect((await kept(out, which)).config.seed).toBe(2);
    expect(readFileSync(join(out, 'notes.txt'), 'utf8')).toBe('mine');
  });

  it.each([
    [{ 'config.json': '{"mine": 1}' }, { resume: true }, /holds config\.json, but no last\.safetensors/],
    [{ 'log.jsonl': 'mine' }, {}, /holds log\.jsonl/],
    [{ 'model/mine.bin': 'mine' }, { overwrite: true }, /model is not a bundle/],
  ])("is not seen in a user's own %j", async (files, request, message) => {
    const out = tempFolder(files);
    await refused(brief({ out, ...request }), message);
    for (const [name, text] of Object.entries(files)) expect(readFileSync(join(out, name), 'utf8')).toBe(text);
  });

  it('is not begun in the corpus, and leaves no folders where it cannot start', async () => {
    await refused(brief({ out: shortCorpus }), /the corpus itself/);
    const root = tempFolder();
    await refused(brief({ out: join(root, 'a', 'b'), preset: 'huge' }), /no preset/);
    expect(readdirSync(root)).toEqual([]);
  });
});

describe('resuming', () => {
  const edited = (change) => tempFolder({ ...shortFiles(), 'train.negative': change(shortFiles()['train.negative']) });

  it.each([
    [
      'other styles',
      { corpus: tempFolder(shortFiles(['negative', 'unsure'])) },
      /styles negative, positive, and this corpus has negative, unsure/,
    ],
    [
      'more texts',
      { corpus: edited((text) => `${text}\nthe bad tea .`) },
      /had 228 and 228 training texts, and this corpus has 229 and 228/,
    ],
    ['one other word', { corpus: edited((text) => text.replace('soup', 'tea')) }, /this corpus has other texts/],
    ['another shape', { set: { 'model.hidden': 8 } }, /model\.hidden is 16, and you asked for 8/],
    ['another vocabulary', { set: { 'data.vocabulary': 9 } }, /data\.vocabulary is \d+, and you asked for 9/],
    ['another preset', { preset: 'small' }, /preset is "fast", and you asked for "small"/],
    ['another method', { set: { method: 'cae' } }, /method is "sast", and you asked for "cae"/],
    ['another seed', { seed: 2 }, /seed is 1, and you asked for 2/],
    ['aligned examples', { pairs: pairsFile('the great soup .') }, /no --pairs/],
  ])('with %s is refused, naming the difference', async (_, request, message) => {
    const out = copyOf(finished);
    await refused(brief({ ...request, out, resume: true }), message);
    expect(contents(out)).toEqual(contents(finished.out));
  });

  it('from a damaged or missing checkpoint is refused, and the best one stays', async () => {
    const out = copyOf(finished);
    truncateSync(join(out, 'last.safetensors'), 5000);
    await refused(brief({ out, resume: true }), /last\.safetensors is not a whole checkpoint/);
    rmSync(join(out, 'last.safetensors'));
    await refused(brief({ out, resume: true }), /no last\.safetensors.*--init/);
    expect(await kept(out, 'best')).toEqual(await kept(finished.out, 'best'));
  });

  it('needs no setting again, and goes on past the end with more steps', async () => {
    const request = { out: copyOf(finished), resume: true, overrides: new Map() };
    expect(await tensorsOf(await brief({ ...request, steps: undefined }))).toEqual(await tensorsOf(finished));
    const { steps } = finished.progress;
    expect((await brief({ ...request, steps: 11 })).progress.steps).toEqual({ ...steps, main: steps.main + 3 });
  });

  it('gives a timed run what is left of its minutes, or the new ones', () => {
    const limit = (asked) => resumedLimit({ minutes: 10, seconds: 240, fraction: 0.4 }, asked);
    expect([{}, { minutes: 10 }, { minutes: 2 }, { steps: 5 }].map(limit)).toEqual([360, 360, 120, undefined]);
  });
});

it('ends a timed run with a model, however little time it has', async () => {
  const { end, out, progress } = await brief({ steps: undefined, minutes: 0.001 });
  expect([end, progress.fraction, existsSync(join(out, 'best.safetensors'))]).toEqual(['finished', 1, true]);
});

describe('a run that goes wrong', () => {
  const request = { preset: 'small', set: { 'model.wordDrop': 0, 'model.shuffle': 0, 'training.warmUpShare': 1 } };
  let sound;
  beforeAll(async () => void (sound = await brief({ ...request, steps: 120 })));

  async function goOn(out, rate) {
    const exported = [];
    const set = { ...request.set, 'training.warmUpRate': rate, 'training.schedule': 'constant' };
    const result = await brief({
      ...request,
      set,
      out,
      resume: true,
      steps: 123,
      finish: (best) => exported.push(best),
    });
    expect(await kept(result.out, 'best')).toEqual(await kept(sound.out, 'best'));
    expect([result.best, exported]).toEqual([sound.best, [join(result.out, 'best.safetensors')]]);
    return result;
  }

  it('stops at a loss that is not finite, keeps the best checkpoint, and can go on at a lower rate', async () => {
    const result = await goOn(copyOf(sound), 1e38);
    expect([result.end, warnings(result)]).toEqual([
      'diverged',
      [expect.stringMatching(/not finite\. Lower .*--resume/)],
    ]);
    expect(await tensorsOf(result)).toEqual(await tensorsOf(sound));
    expect((await brief({ ...request, out: result.out, resume: true, steps: 123 })).end).toBe('finished');
  });

  it('reports a collapse into one output, and keeps the best checkpoint', async () => {
    expect([sound.best.collapsed, warnings(sound)]).toEqual([false, []]);
    // Biases this far apart decide every word, whatever the input.
    const [out, last] = [copyOf(sound), await kept(sound.out)];
    last.tensors['words.bias'].data.forEach((_, word, biases) => (biases[word] = 100 * word));
    await writeCheckpoint(join(out, 'last.safetensors'), last);
    expect(warnings(await goOn(out, 0.001))).toContainEqual(
      expect.stringMatching(/collapsed.*best checkpoint is kept/),
    );
  });
});

describe("a folder's lock", () => {
  it('goes to at most one of those that ask at once, and is free afterwards', async () => {
    const folder = tempFolder();
    const results = await Promise.allSettled([1, 2, 3].map(() => lockFolder(folder)));
    const holders = results.filter(({ status }) => status === 'fulfilled');
    expect(holders.length).toBeLessThanOrEqual(1);
    await holders[0]?.value();
    const unlock = await lockFolder(folder);
    await refused(lockFolder(folder), /Another run/);
    await unlock();
    expect(readdirSync(folder)).toEqual([]);
  });

  it("holds for another machine's process until that stops touching it", async () => {
    const folder = tempFolder({ '.tst-lock.7.0.elsewhere': '' });
    await refused(lockFolder(folder), /process 7 on elsewhere/);
    utimesSync(join(folder, '.tst-lock.7.0.elsewhere'), 0, 0);
    await (
      await lockFolder(folder)
    )();
    expect(readdirSync(folder)).toEqual([]);
  });

  it.runIf(process.platform === 'linux')("is not held by a new process with a dead one's number", async () => {
    const folder = tempFolder({ [`.tst-lock.${process.ppid}.0.${hostname()}`]: '1' });
    await (
      await lockFolder(folder)
    )();
    expect(readdirSync(folder)).toEqual([]);
  });
});
