import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { markdownTable } from '../../train/evaluate/table.js';

export const MAIN = 'dist/cli/main.js';

export const WORKLOAD = {
  model: { type: 'string', default: 'sentiment' },
  to: { type: 'string', default: 'positive' },
  input: { type: 'string', default: join('assets', 'sample', 'casual.txt') },
} as const;

export const sentencesOf = (path: string) => readFileSync(path, 'utf8').split(/\r?\n/).filter(Boolean);

export const whole = (value: number) => Math.round(value).toLocaleString('en-US');

export const quantile = (sorted: ArrayLike<number>, share: number) => sorted[Math.ceil(share * sorted.length) - 1];

export function printTable(header: string[], rows: string[][]): void {
  console.log(`${markdownTable({ header, rows })}\n`);
}

export function printMachine(): void {
  console.log(`Node ${process.versions.node} on ${cpus()[0].model}. Cores: ${availableParallelism()}.\n`);
}

export function expectThat(holds: boolean, claim: string): void {
  console.log(`${holds ? 'ok' : 'FAILED'}: ${claim}`);
  if (!holds) process.exitCode = 1;
}

/** Starts a command that keeps running, and waits for `ready` in its output. */
export async function launch(args: string[], ready: RegExp) {
  const child = spawn(process.execPath, [MAIN, ...args], { env: { ...process.env, TST_TOKEN: undefined } });
  const closed = once(child, 'close');
  let output = '';
  const match = await new Promise<RegExpExecArray>((resolve, reject) => {
    const read = (text: Buffer) => ready.test((output += text)) && resolve(ready.exec(output));
    for (const stream of [child.stdout, child.stderr]) stream.on('data', read);
    void closed.then(() => reject(new Error(output)));
  });
  return { match, stop: () => (child.kill(), closed) };
}
