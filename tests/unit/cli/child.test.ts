import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { Child } from '../../../cli/child.js';
import { tempFolder } from '../../support/cli.js';

const built = (path: string) => JSON.stringify(new URL(`../../../dist/${path}`, import.meta.url));
const script = `
import { answerCalls } from ${built('cli/child.js')};
import { TstError } from ${built('runtime/src/errors.js')};
answerCalls(async ({ order }) => {
  if (order === 'refuse') throw new TstError('Mend it.', 'corrupt');
  if (order === 'die') process.kill(process.pid, 'SIGKILL');
  return process.pid;
});`;

it("passes a child's errors on, and replaces a child that died", async () => {
  const child = new Child(pathToFileURL(join(tempFolder({ 'main.mjs': script }), 'main.mjs')));
  const first = await child.call({});
  await expect(child.call({ order: 'refuse' })).rejects.toMatchObject({
    name: 'TstError',
    code: 'corrupt',
    message: 'Mend it.',
  });
  expect(await child.call({})).toBe(first);
  await expect(child.call({ order: 'die' })).rejects.toThrow('SIGKILL');
  const second = (await child.call({})) as number;
  expect(second).not.toBe(first);
  await child.stop();
  expect(() => process.kill(second, 0)).toThrow('ESRCH');
});
