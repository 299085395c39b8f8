// npm run bench:serve [-- --model MODEL --to STYLE --input FILE --seconds 60 --clients 64]
// One client, then many, against tst serve on loopback. Each sends a sentence, waits for the answer, and sends the next.
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { expectThat, launch, printMachine, printTable, quantile, sentencesOf, whole, WORKLOAD } from './common.js';

const { values } = parseArgs({
  options: { ...WORKLOAD, seconds: { type: 'string', default: '60' }, clients: { type: 'string', default: '64' } },
});
const [seconds, clients] = [Number(values.seconds), Number(values.clients)];
// With `force`, no sentence is let off because it already has the style.
const bodies = sentencesOf(values.input).map((text) =>
  Buffer.from(JSON.stringify({ text, to: values.to, force: true })),
);

const server = await launch(['serve', '--model', values.model, '--port', '0'], /(http:\/\/(.+):(\d+))\n/);
const [, url, host, port] = server.match;
const health = async () => (await fetch(`${url}/health`)).json();

/** Resolves to whether a result came back. */
function post(agent: Agent, body: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const headers = { 'content-type': 'application/json', 'content-length': body.length };
    const sent = request({ host, port, agent, headers, method: 'POST', path: '/transfer' }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (part) => (text += part));
      response.on('close', () => resolve(response.complete && response.statusCode === 200 && text.includes('"edits"')));
    });
    sent.on('error', () => resolve(false)).end(body);
  });
}

async function load(count: number, length: number) {
  const [agent, before, start] = [new Agent({ keepAlive: true }), await health(), performance.now()];
  const [latencies, memory]: number[][] = [[], []];
  let [next, failed] = [0, 0];
  const client = async () => {
    for (let now = performance.now(); now < start + 1000 * length; now = performance.now()) {
      if (await post(agent, bodies[next++ % bodies.length])) latencies.push(performance.now() - now);
      else failed++;
    }
    return performance.now();
  };
  const watch = async () => {
    for (let quarter = 1; quarter <= 4; quarter++) {
      await sleep(Math.max(0, start + 250 * length * quarter - performance.now()));
      memory.push((await health()).megabytes);
    }
  };
  const [ends] = await Promise.all([Promise.all(Array.from({ length: count }, client)), watch()]);
  const after = await health();
  agent.destroy();

  const [sorted, rate] = [Float64Array.from(latencies).sort(), (1000 * latencies.length) / (Math.max(...ends) - start)];
  const row = [
    ...[count, length, next, failed, rate].map(whole),
    ...[0.5, 0.99].map((share) => quantile(sorted, share)?.toFixed(1) ?? '–'),
    ((after.texts - before.texts) / (after.batches - before.batches)).toFixed(1),
    memory.join(', '),
  ];
  return { row, rate, failed, memory };
}

try {
  // Both kinds of load run once unmeasured, so that neither pays for the compiler's warm-up.
  await load(clients, seconds / 12);
  await load(1, seconds / 30);
  const [one, many] = [await load(1, seconds / 6), await load(clients, seconds)];
  printTable(
    [
      'Clients',
      'Seconds',
      'Requests',
      'Failed',
      'Sentences a second',
      'p50, ms',
      'p99, ms',
      'Mean batch',
      'MB after each quarter',
    ],
    [one.row, many.row],
  );
  printMachine();
  expectThat(one.failed + many.failed === 0, 'no request failed');
  expectThat(
    many.rate >= 5 * one.rate,
    `${clients} clients get ${(many.rate / one.rate).toFixed(1)} times the sentences a second of one (5 are needed)`,
  );
  expectThat(many.memory[3] < 1.1 * many.memory[0], 'memory grows by less than a tenth after the first quarter');
} finally {
  await server.stop();
}
