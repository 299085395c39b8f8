// npm run bench:scale [-- lines|csv|transfer|train [RUN]]
// Shows that loading a corpus takes time in proportion to its size, and that transfer and training run in flat memory.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { encodeCorpus } from '../../train/data/dataset.js';
import { loadCorpus } from '../../train/data/load.js';
import { Random } from '../../train/random.js';
import { swapBundle } from '../support/swap-bundle.js';

/** The training sentences of Li et al.'s split. */
const YELP = 443_259;
const LINES = 1_000_000;
const STEPS = 4000;
const MB = 2 ** 20;

/** The CPU seconds and peak megabytes of this process so far. */
function usage() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

function expectThat(holds: boolean, claim: string): void {
  console.log(`${holds ? 'ok' : 'FAILED'}: ${claim}`);
  if (!holds) process.exitCode = 1;
}

function* blocks(count: number, line: (index: number) => string, header = '') {
  yield header;
  for (let start = 0; start < count; start += 1000)
    yield Array.from({ length: Math.min(1000, count - start) }, (_, offset) => `${line(start + offset)}\n`).join('');
}

/** Sentences of 5 to 15 tokens, like Yelp's, from 50,000 made-up words whose frequencies follow Zipf's law. */
function sentences(): () => string {
  const random = new Random(1);
  const spell = (rank: number) =>
    [...rank.toString(20)].map((digit) => 'bcdfghjklmnpqrstvwxz'[parseInt(digit, 20)] + 'a');
  const words = Array.from({ length: 50_000 }, (_, rank) => spell(rank).join(''));
  const word = () => words[Math.floor(words.length ** random.next()) - 1];
  return () => `${Array.from({ length: 4 + Math.floor(11 * random.next()) }, word).join(' ')} .`;
}

async function writeCorpus(folder: string, form: string, count: number): Promise<number> {
  const sentence = sentences();
  const files =
    form === 'lines'
      ? { 'a.txt': blocks(count >> 1, sentence), 'b.txt': blocks(count - (count >> 1), sentence) }
      : { 'all.csv': blocks(count, (index) => `"${sentence()}",${'ab'[index % 2]}`, 'text,style\n') };
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) await pipeline(text, createWriteStream(join(folder, name)));
  return Object.keys(files).reduce((bytes, name) => bytes + statSync(join(folder, name)).size, 0);
}

/** Runs in a process of its own, so that the peak is this corpus's alone. */
async function load(folder: string): Promise<void> {
  const start = usage().seconds;
  const settings = { vocabulary: 10_000, minCount: 2, maxTokens: 40, targets: [] };
  const corpus = await loadCorpus(folder);
  const reading = usage().seconds - start;
  const dataset = encodeCorpus(corpus, settings);
  const encoded = dataset.sentences.reduce((sum, { length }) => sum + length, 0);
  console.log(JSON.stringify({ ...usage(), seconds: usage().seconds - start, reading, encoded }));
}

async function corpus(scratch: string, form: string): Promise<void> {
  const results = [];
  // The small corpus runs on both sides of the large one, since a busy machine's speed drifts.
  for (const times of [1, 10, 1]) {
    const folder = join(scratch, `${form}-${times}`);
    const bytes = await writeCorpus(folder, form, times * YELP);
    const result = JSON.parse(execFileSync(process.execPath, [process.argv[1], 'load', folder]).toString());
    rmSync(folder, { recursive: true });
    results.push(result);
    console.log(
      `${form}, ${times} × Yelp (${(bytes / MB).toFixed(0)} MB): ${result.encoded} training sentences, ` +
        `${result.seconds.toFixed(1)} CPU s (${result.reading.toFixed(1)} reading), peak ${result.megabytes.toFixed(0)} MB`,
    );
  }
  const ratio = (2 * results[1].seconds) / (results[0].seconds + results[2].seconds);
  expectThat(ratio < 13, `ten times the text takes ${ratio.toFixed(1)} times as long`);
  expectThat(results[1].megabytes < 2048, 'the peak is under 2 GB');
}

async function transfer(scratch: string): Promise<void> {
  for (const [name, bytes] of Object.entries(swapBundle())) writeFileSync(join(scratch, name), bytes);
  // The command reports its own usage on a fourth stream.
  const reporter = join(scratch, 'reporter.cjs');
  const report = `() => require('fs').writeSync(3, JSON.stringify((${usage})()) + '\\n')`;
  writeFileSync(reporter, `const report = ${report}; setInterval(report, 100).unref(); process.on('exit', report);`);
  const command = ['dist/cli/main.js', 'transfer', '--model', scratch, '--to', 'positive', '--processes', '1'];
  const child = spawn(process.execPath, ['--require', reporter, ...command], {
    stdio: ['pipe', 'pipe', 'inherit', 'pipe'],
  });
  const closed = once(child, 'close');
  let latest;
  createInterface(child.stdio[3]).on('line', (line) => (latest = JSON.parse(line)));

  const line = (word: string) => (index: number) => `pizza ${index} was ${word}`;
  const fed = pipeline(blocks(LINES, line('awful')), child.stdin);
  const peaks = [];
  let [count, wrong] = [0, 0];
  for await (const output of createInterface(child.stdout)) {
    if (output !== line('great')(count++)) wrong++;
    if (count % (LINES / 10) === 0) peaks.push(Math.round(latest.megabytes));
  }
  const [[code]] = await Promise.all([closed, fed]);
  console.log(
    `transfer, ${count} lines: ${latest.seconds.toFixed(0)} CPU s, peak MB at each tenth: ${peaks.join(' ')}`,
  );
  expectThat(code === 0 && count === LINES && wrong === 0, 'every line came back rewritten, in order');
  expectThat(latest.megabytes < 1.2 * peaks[1], 'the peak grows by less than a fifth after the first 200,000 lines');
}

/** Trains a small model for many steps, and returns the run's folder. */
function longRun(scratch: string): string {
  const run = join(scratch, 'run');
  const settings = ['model.embedding=16', 'model.hidden=16', 'training.batch=16'].flatMap((each) => ['--set', each]);
  const command = ['dist/cli/main.js', 'train', 'assets/sample', '--out', run, '--steps', `${STEPS}`, '--threads', '1'];
  execFileSync(process.execPath, [...command, ...settings], { stdio: 'pipe' });
  return run;
}

/** Each stage compiles graphs of its own, so each is judged apart, by the memory that the run's log records. */
function training(run: string): void {
  const log = readFileSync(join(run, 'log.jsonl'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const steps = log.filter(({ type }) => type === 'step');
  console.log(`train, ${steps.at(-1).step} steps in ${(steps.at(-1).seconds / 60).toFixed(1)} minutes`);
  for (const stage of new Set(steps.map((line) => line.stage))) {
    if (stage === 'classifier') continue;
    const sizes = steps.filter((line) => line.stage === stage).map(({ megabytes }) => megabytes);
    const peaks = [1, 2, 3, 4].map((quarter) => Math.max(...sizes.slice(0, Math.ceil((sizes.length * quarter) / 4))));
    console.log(`${stage}, peak MB at each quarter: ${peaks.join(' ')}`);
    expectThat(
      sizes.length >= 4 && peaks[3] < 1.1 * peaks[1],
      'the peak grows by less than a tenth in the second half',
    );
  }
}

const [part, folder] = process.argv.slice(2);
const PARTS = {
  lines: (scratch: string) => corpus(scratch, 'lines'),
  csv: (scratch: string) => corpus(scratch, 'csv'),
  transfer,
  train: (scratch: string) => training(folder ?? longRun(scratch)),
};
if (part === 'load') await load(folder);
else if (part && !Object.hasOwn(PARTS, part)) throw new Error(`Give one of ${Object.keys(PARTS).join(', ')}.`);
else {
  console.log(`Node ${process.versions.node} on ${cpus()[0].model}`);
  const scratch = mkdtempSync(join(tmpdir(), 'tst-scale-'));
  try {
    for (const name of part ? [part] : Object.keys(PARTS)) await PARTS[name](scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
