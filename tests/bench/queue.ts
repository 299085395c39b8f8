// npm run bench:queue [-- --model MODEL --to STYLE --input FILE --lines 30000]
// What the queue adds to tst transfer, with Redis on loopback and the shared folder on the local disk.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Redis } from 'ioredis';
import { streamLines } from '../../train/data/lines.js';
import { fileSource } from '../../train/data/source.js';
import { startRedis } from '../support/redis-server.js';
import {
  expectThat,
  launch,
  MAIN,
  printMachine,
  printTable,
  quantile,
  sentencesOf,
  whole,
  WORKLOAD,
} from './common.js';

const { values } = parseArgs({ options: { ...WORKLOAD, lines: { type: 'string', default: '30000' } } });
const lines = Number(values.lines);
const EMPTY_JOBS = 200;
const WORKERS = 100;

const scratch = mkdtempSync(join(tmpdir(), 'tst-queue-'));
const [full, brief, output, reporter] = ['full.txt', 'brief.txt', 'out.txt', 'cpu.cjs'].map((name) =>
  join(scratch, name),
);
const sentences = sentencesOf(values.input);
// Shards with the same texts are rewritten only once, so the run checks below that none repeats.
writeFileSync(full, Array.from({ length: lines }, (_, index) => `${sentences[index % sentences.length]}\n`).join(''));
writeFileSync(brief, `${sentences[0]}\n`);
writeFileSync(reporter, `process.on('exit', () => console.log(JSON.stringify(process.cpuUsage())));`);

const server = await startRedis();
const redis = new Redis(server.url);
const workers: Awaited<ReturnType<typeof launch>>[] = [];

async function redisSeconds(): Promise<number> {
  const times = [...(await redis.info('cpu')).matchAll(/^used_cpu_(?:sys|user):([\d.]+)/gm)];
  return times.reduce((sum, [, seconds]) => sum + Number(seconds), 0);
}

async function transfer(input: string, how: string[]) {
  const args = [
    'transfer',
    '--model',
    values.model,
    '--to',
    values.to,
    '--force',
    '--input',
    input,
    '--output',
    output,
  ];
  const [redisBefore, start] = [await redisSeconds(), performance.now()];
  const child = spawn(process.execPath, ['--require', reporter, MAIN, ...args, ...how], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let report = '';
  child.stdout.on('data', (text) => (report += text));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error('tst transfer failed.');
  const { user, system } = JSON.parse(report.trim().split('\n').at(-1));
  return {
    wall: (performance.now() - start) / 1000,
    cpu: (user + system) / 1e6,
    redis: (await redisSeconds()) - redisBefore,
  };
}

/** The cost of the whole file over that of one line, which is start-up. */
async function measure(name: string, how: string[]) {
  await transfer(brief, how);
  const [fixed, total] = [await transfer(brief, how), await transfer(full, how)];
  const [wall, cpu, redis] = (['wall', 'cpu', 'redis'] as const).map((key) => total[key] - fixed[key]);
  return { name, startUp: fixed.wall, wall, cpu, redis, bytes: readFileSync(output) };
}

/** The median milliseconds from adding a job to hearing of its end, for a shard whose results are already there. */
async function roundTrip(): Promise<number> {
  const { openProducer } = await import(pathToFileURL('dist/cli/queue/producer.js').href);
  const producer = await openProducer(server.url);
  writeFileSync(join(scratch, 'empty.results.json'), '[]');
  const times = new Float64Array(EMPTY_JOBS);
  for (const index of times.keys()) {
    const start = performance.now();
    await producer.run({ kind: 'shard', folder: scratch, name: 'empty', options: {} });
    times[index] = performance.now() - start;
  }
  await producer.close();
  return quantile(times.sort(), 0.5);
}

try {
  const texts: string[] = [];
  for await (const batch of streamLines(fileSource(full))) texts.push(batch.join('\n'));
  const shards = texts.length;
  const addWorker = async () => workers.push(await launch(['worker', '--queue', server.url], /Waiting for jobs/));

  const alone = await measure('One process, no queue', ['--processes', '1']);
  await addWorker();
  const one = await measure('Queue, 1 worker', ['--queue', server.url]);
  const trip = await roundTrip();
  await addWorker();
  const two = await measure('Queue, 2 workers', ['--queue', server.url]);

  printTable(
    [`${whole(lines)} lines in ${shards} shards`, 'Start-up, s', 'The rest, s', 'Lines a second'],
    [alone, one, two].map(({ name, startUp, wall }) => [
      name,
      startUp.toFixed(2),
      wall.toFixed(2),
      whole(lines / wall),
    ]),
  );
  const each = (seconds: number) => ((1000 * seconds) / shards).toFixed(1);
  printTable(
    ['Measured with 1 worker', 'ms'],
    [
      ['A shard in one process, with no queue', each(alone.wall)],
      ['What the queue adds to a shard, by the clock', each(one.wall - alone.wall)],
      ["The command's processor time for a shard", each(one.cpu)],
      ["Redis's processor time for a shard", each(one.redis)],
      [`The round trip of a job with nothing to do (median of ${EMPTY_JOBS})`, trip.toFixed(1)],
    ],
  );
  const limits = [(WORKERS * lines) / one.wall, lines / one.cpu, lines / one.redis];
  printTable(
    [`Estimate for ${WORKERS} workers (not measured)`, 'Lines a second'],
    [
      [`${WORKERS} times one worker`, limits[0]],
      ['The most that one command can read, order and write', limits[1]],
      ['The most that one Redis can hand out', limits[2]],
      ['The least of the three', Math.min(...limits)],
    ].map(([name, rate]: [string, number]) => [name, whole(Number(rate.toPrecision(2)))]),
  );
  printMachine();
  expectThat(new Set(texts).size === shards, 'no two shards hold the same texts');
  expectThat(
    one.bytes.equals(alone.bytes) && two.bytes.equals(alone.bytes),
    "every output is byte for byte the single process's",
  );
} finally {
  await Promise.all(workers.map(({ stop }) => stop()));
  redis.disconnect();
  await server.stop();
  rmSync(scratch, { recursive: true });
}
