// Keeps two processes from training into one folder. Each leaves a file of its own and then looks for others,
// so two can never both go on, and a killed process's file is seen to be dead at once.
import { readFileSync } from 'node:fs';
import { readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TstError } from '../../runtime/src/errors.js';
import { explained } from '../checkpoint/atomic.js';

const LOCK = /^\.tst-lock\.(\d+)\.\d+\.(.*)$/;
/** A process on another machine counts as alive while it keeps touching its file. */
const [TOUCH_MS, STALE_MS] = [10_000, 90_000];
const ATTEMPTS = 3;

/** Tells one process's runs apart. */
let taken = 0;

/** When a process started, where Linux tells. A new process with a dead one's number has another time. */
function birth(pid: number): string | undefined {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
    return fields[0] === 'Z' ? 'dead' : fields[19];
  } catch {
    return undefined;
  }
}

async function isHeld(path: string, pid: number, isLocal: boolean): Promise<boolean> {
  try {
    if (!isLocal) return Date.now() - (await stat(path)).mtimeMs < STALE_MS;
    const [recorded, actual] = [await readFile(path, 'utf8'), birth(pid)];
    return recorded && actual ? recorded === actual : process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Resolves to the function that gives the folder up. */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const host = hostname().replace(/[^\w.-]/g, '_');
  const own = join(folder, `.tst-lock.${process.pid}.${taken++}.${host}`);
  for (let attempt = 1; ; attempt++) {
    await explained(folder, () => writeFile(own, birth(process.pid) ?? '')).catch(async (error: unknown) => {
      await rm(own, { force: true }).catch(() => {});
      throw error;
    });
    let holder: string | undefined;
    for (const name of await readdir(folder)) {
      const [path, match] = [join(folder, name), LOCK.exec(name)];
      if (!match || path === own) continue;
      if (await isHeld(path, Number(match[1]), match[2] === host)) holder = `process ${match[1]} on ${match[2]}`;
      else await rm(path, { force: true });
    }
    if (!holder) break;
    await rm(own, { force: true });
    if (attempt === ATTEMPTS) {
      throw new TstError(`Another run (${holder}) is training into ${folder}. Stop it, or choose another --out.`);
    }
    // Two that came at the same moment have both stepped back.
    await sleep(20 + 150 * Math.random());
  }
  const timer = setInterval(() => utimes(own, new Date(), new Date()).catch(() => {}), TOUCH_MS).unref();
  return () => {
    clearInterval(timer);
    return rm(own, { force: true });
  };
}
