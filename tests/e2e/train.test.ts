import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { MAIN, tempFolder, tst } from '../support/cli.js';
import { BRIEF, kept, logOf, newRun, shortCorpus, trainArgs, trainTiny } from '../support/training.js';

const run = newRun();
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));
let trained;

beforeAll(async () => {
  const folder = tempFolder({ 'settings.json': '{"training": {"batch": 64, "clip": 3}, "seed": 4}' });
  trained = await tst([
    ...trainArgs(run, { 'classifier.steps': 60 }),
    '--steps',
    '80',
    '--config',
    join(folder, 'settings.json'),
  ]);
});

describe('tst train', () => {
  it("prints only the bundle's path on standard output, and tst transfer takes the run", async () => {
    expect(trained).toMatchObject({ code: 0, stdout: `${join(run, 'model')}\n` });
    expect(readdirSync(run).sort()).toEqual([
      'best.safetensors',
      'config.json',
      'last.safetensors',
      'log.jsonl',
      'model',
    ]);
    const { stdout } = await tst(['transfer', 'My AWFUL  soup was here!', '--model', run, '--to', 'positive']);
    expect(stdout).toMatch(/^My (GOOD|GREAT) {2}soup was here!\n$/);
  });

  it('puts --set over --config, and records the settings', () => {
    const config = JSON.parse(readFileSync(join(run, 'config.json'), 'utf8'));
    expect(config).toMatchObject({
      method: 'sast',
      preset: 'fast',
      seed: 4,
      training: { batch: 16, clip: 3, steps: 80 },
    });
    expect(manifestOf(join(run, 'model')).training.config).toEqual(config);
  });

  it('logs each stage, and exports the last validation that was the best so far', () => {
    const [steps, validations] = ['step', 'validation'].map((type) => logOf(run).filter((line) => line.type === type));
    expect([...new Set(steps.map(({ stage }) => stage))]).toEqual(['classifier', 'warm-up', 'main']);
    for (const { losses, sentencesPerSecond, seconds } of steps)
      expect(Math.min(losses.loss, sentencesPerSecond, seconds)).toBeGreaterThan(0);
    expect(validations.map(({ step }) => step)).toEqual([80, 100, 120, 140]);
    const { training } = manifestOf(join(run, 'model'));
    const best = validations.findLast((line) => line.best);
    expect(best.score).toBe(Math.max(...validations.map(({ score }) => score)));
    expect(training.steps.classifier + training.steps['warm-up'] + training.steps.main).toBe(best.step);
  });

  it('scores the same dev figures higher when they come later', () => {
    const [earlier, later] = logOf(run)
      .filter(({ type }) => type === 'validation')
      .slice(-2);
    expect([later.accuracy, later.selfBleu]).toEqual([earlier.accuracy, earlier.selfBleu]);
    // A quarter of the run, and 60 dev texts.
    expect(Math.log(later.score / earlier.score)).toBeCloseTo((0.5 * 0.25) / Math.sqrt(60), 3);
  });

  it("shows the corpus, then the log's figures in plain lines", () => {
    const { stderr } = trained;
    expect(stderr).toMatch(/negative +228 +30 +30[^]*Training sast \(fast\) for 80 steps/);
    expect(stderr).toMatch(/^\d+% \| .*main, step \d+ \| \d+ sentences\/s \| loss \d/m);
    expect(stderr).not.toMatch(/[^\P{Cc}\n]/u);
    for (const { step, accuracy, copied, samples } of logOf(run).filter(({ type }) => type === 'validation')) {
      expect(stderr).toMatch(
        new RegExp(
          `dev at step ${step}: accuracy ${accuracy.toFixed(1)}, self-BLEU [\\d.]+, copied ${copied.toFixed(1)}%`,
        ),
      );
      expect(stderr).toContain(`    ${samples[0].source}\n  > ${samples[0].output}  [${samples[0].to}]\n`);
    }
  });

  it.runIf(process.platform === 'linux' && existsSync('/usr/bin/script'))(
    'draws a bar on a terminal, with the time left',
    () => {
      const words = [process.execPath, MAIN, ...trainArgs(newRun(), BRIEF), '--minutes', '0.02'];
      const command = `stty cols 120; ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}`;
      const { status, stdout } = spawnSync('script', ['-qec', command, '/dev/null'], { encoding: 'utf8' });
      expect(status, stdout).toBe(0);
      expect(stdout).toMatch(/[█░]{16} \d+% \| \d+ s left \| [\w-]+, step \d+/);
    },
  );

  it('exits with 1 at a loss that is not finite', async () => {
    const { code, stdout, stderr } = await tst([
      ...trainArgs(newRun(), { ...BRIEF, 'training.warmUpRate': 1e30 }),
      '--steps',
      '40',
    ]);
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/warning: Training stopped at step \d+: .* is not finite/);
  });
});

describe('tst export', () => {
  it('writes a half-precision checkpoint that gives the same bundle again', async () => {
    const [first, second] = [newRun(), newRun()];
    const weights = join(first, 'weights.safetensors');
    expect(await tst(['export', run, '--out', first, '--int8', '--weights', weights])).toMatchObject({
      code: 0,
      stdout: `${first}\n`,
    });
    expect((await tst(['export', weights, '--out', second, '--int8'])).code).toBe(0);
    expect(manifestOf(second)).toEqual(manifestOf(first));
    expect(manifestOf(first).training).toMatchObject({
      weights: 'int8',
      validation: (await kept(run, 'best')).validation,
    });
  });

  it('refuses a run whose rewriter has not been trained', async () => {
    const { out } = await trainTiny({ set: BRIEF, signal: AbortSignal.abort() });
    expect(await tst(['export', out, '--out', newRun()])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/not been trained.*--resume/),
    });
  });
});

describe('a mistake gets one message and exit code 2:', () => {
  const train = (...more) => ['train', shortCorpus, '--out', 'run', ...more];

  it.each([
    ['a missing corpus', ['train', 'absent', '--out', 'run'], /absent/],
    ['an unknown style', train('--styles', 'negative,angry'), /angry.*negative.*positive/],
    ['an unknown style to write', ['transfer', 'text', '--model', run, '--to', 'angry'], /angry.*negative.*positive/],
    ['an unknown setting', train('--set', 'training.speed=3'), /no setting "training\.speed"/],
    ['an unknown option', train('--step', '5'), /unknown option '--step'/],
    ['a wrong number', train('--minutes', 'ten'), /number above 0/],
    ['two limits', train('--minutes', '1', '--steps', '5'), /cannot be used with/],
    ['--resume with --overwrite', train('--resume', '--overwrite'), /cannot be used with/],
    ['no --out', ['train', shortCorpus], /--out/],
    ['a folder with no checkpoint', ['export', shortCorpus, '--out', 'bundle'], /holds no checkpoint/],
    ['a bundle in place of the current folder', ['export', run, '--out', '.'], /current one/],
    [
      "weights in place of a run's own",
      ['export', run, '--out', 'bundle', '--weights', join(run, 'last.safetensors')],
      /not a run's own/,
    ],
  ])('%s', async (_, args, message) => {
    const cwd = tempFolder();
    const { code, stdout, stderr } = await tst(args, { cwd });
    expect([code, stdout, readdirSync(cwd)]).toEqual([2, '', []]);
    expect(stderr).toMatch(/^error: .*\n(\(Did you mean .*\n)?(Add --help.*\n)?$/);
    expect(stderr).toMatch(message);
  });
});
