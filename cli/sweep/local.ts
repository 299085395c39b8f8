import { taskProcess, type Executor, type Machine, type TaskProcess } from '../queue/task.js';

/** Runs tasks in `jobs` child processes. Closing it makes the trials under way save a checkpoint. */
export function localExecutor(jobs: number, machine: Machine): Executor {
  const children = Array.from({ length: jobs }, taskProcess);
  const free = [...children];
  const waiting: ((child: TaskProcess) => void)[] = [];
  let closed = false;
  return {
    async run(task) {
      const child = free.pop() ?? (await new Promise<TaskProcess>((resolve) => waiting.push(resolve)));
      try {
        if (closed) throw new Error('The sweep was stopped.');
        await child.call({ task, machine });
      } finally {
        if (waiting.length > 0) waiting.shift()!(child);
        else free.push(child);
      }
    },
    async close() {
      closed = true;
      await Promise.all(children.map((child) => child.stop()));
    },
  };
}
