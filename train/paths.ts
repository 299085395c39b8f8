import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('@tst/cli/package.json'));

/** A path inside this package, in a checkout and when installed. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
