// Each contender is a process that answers one JSON object a line, so that ours and PyTorch's take turns alike.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { packagePath } from '../../../train/paths.js';

export function contender(command: string, args: string[], env = process.env) {
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  child.stdin.on('error', () => {});
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async call(call: string, parameters = {}) {
      child.stdin.write(`${JSON.stringify({ call, ...parameters })}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`${command} ${args.join(' ')} ended during "${call}" (${await ended}).`);
      return JSON.parse(value);
    },
    stop: () => (child.stdin.end(), ended),
  };
}

export type Contender = ReturnType<typeof contender>;

/** `script` is a file of this folder that calls `answer`. */
export const ours = (script: string, env?: NodeJS.ProcessEnv) =>
  contender(process.execPath, [fileURLToPath(new URL(`${script}.js`, import.meta.url))], env);

export const peer = (python: string, threads: number) =>
  contender(python, [packagePath('tests', 'bench', 'peer.py')], { ...process.env, OMP_NUM_THREADS: String(threads) });

export async function answer(methods: Record<string, (parameters: never) => unknown>): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const { call, ...parameters } = JSON.parse(line);
    console.log(JSON.stringify((await methods[call](parameters as never)) ?? null));
  }
}

/** Each task's results from `rounds` rounds, in which they take turns. One round before those warms them up. */
export async function alternate<T>(rounds: number, tasks: (() => Promise<T>)[]): Promise<T[][]> {
  const results = tasks.map((): T[] => []);
  for (let round = 0; round <= rounds; round++) {
    const order = round % 2 ? [...tasks.keys()].reverse() : tasks.keys();
    for (const at of order) results[at].push(await tasks[at]());
  }
  return results.map((list) => list.slice(1));
}
