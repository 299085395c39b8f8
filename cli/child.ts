// Calls functions in a child process. ONNX Runtime blocks the event loop while it runs and is not safe in threads,
// so a process that must stay responsive keeps its models in children.
import { fork, type ChildProcess } from 'node:child_process';
import { TstError, type ErrorCode } from '../runtime/src/errors.js';

type Reply<Result> = { result: Result } | { message: string; stack?: string; code?: ErrorCode };

/** Answers one call at a time. The process starts at the first call, and again at the first after it has ended. */
export class Child<Call extends object, Result> {
  private running?: { process: ChildProcess; ended: Promise<Error> };
  private settle?: (reply: Reply<Result> | Error) => void;

  /** `script` calls `answerCalls`. */
  constructor(private readonly script: URL) {}

  async call(call: Call): Promise<Result> {
    if (this.running?.process.connected === false) await this.running.ended;
    const { process } = (this.running ??= this.start());
    const reply = await new Promise<Reply<Result> | Error>((resolve) => {
      this.settle = resolve;
      // A send fails only when the process is ending, and that settles the call.
      process.send(call, () => {});
    });
    if (reply instanceof Error) throw reply;
    if ('result' in reply) return reply.result;
    if (reply.code) throw new TstError(reply.message, reply.code);
    throw Object.assign(new Error(reply.message), { stack: reply.stack });
  }

  /** Asks the process to end, and waits until it has. A call under way is rejected. */
  async stop(): Promise<void> {
    if (this.running?.process.connected) this.running.process.disconnect();
    await this.running?.ended;
  }

  private start(): NonNullable<typeof this.running> {
    const process = fork(this.script, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    process.on('message', (reply: Reply<Result>) => this.settle?.(reply));
    const ended = new Promise<Error>((resolve) => {
      process.on('error', resolve);
      process.on('exit', (code, signal) => resolve(new Error(`The process ended with ${signal ?? `code ${code}`}.`)));
    });
    void ended.then((error) => {
      this.running = undefined;
      this.settle?.(error);
    });
    return { process, ended };
  }
}

/** The child's side. It ends when its parent stops it or dies, once the promise from `beforeExit` has settled. */
export function answerCalls<Call, Result>(
  answer: (call: Call) => Promise<Result>,
  beforeExit: () => Promise<unknown> = async () => {},
): void {
  // A terminal or a service manager signals the whole group, and the parent decides what is finished first.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
  process.stderr.on('error', () => {});
  const exit = (): void => void beforeExit().finally(() => process.exit());
  if (!process.connected) return exit();
  process.on('disconnect', exit);
  process.on('message', async (call: Call) => {
    const reply = await answer(call).then(
      (result): Reply<Result | null> => ({ result: result ?? null }),
      (error: Error) => ({
        message: error.message,
        stack: error.stack,
        code: error instanceof TstError ? error.code : undefined,
      }),
    );
    process.send!(reply, () => {});
  });
}

/** The first SIGINT or SIGTERM. Later ones are ignored, since npm passes a Ctrl-C on and so it can arrive twice. */
export function stopSignal(): Promise<'SIGINT' | 'SIGTERM'> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => resolve(signal));
  });
}
