import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { tempFolder } from './cli.js';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

// A user's shell has none of the variables that npm, Vitest and git hooks set.
const inherited = Object.entries(process.env).filter(
  ([name]) =>
    !/^(?:npm_(?:package|lifecycle|config_(?:local_prefix|allow_scripts))|NODE_(?:PATH|ENV)$|GIT_(?:DIR|INDEX))/.test(
      name,
    ),
);
export const env = {
  ...Object.fromEntries(inherited),
  ONNXRUNTIME_NODE_INSTALL: 'skip',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  NO_COLOR: '1',
};

/** Runs a program to its end and gives its standard output. A failure's error holds all that it printed. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** Packs the checkout as it is built. Building again would change files under the other tests. */
export async function pack(...options: string[]): Promise<string[]> {
  const folder = tempFolder();
  const names = await run(
    ROOT,
    'npm',
    'pack',
    '--ignore-scripts',
    '--silent',
    '--pack-destination',
    folder,
    ...options,
  );
  return names.match(/^\S+\.tgz$/gm).map((name) => join(folder, name));
}

/** A new project outside the checkout, with these packages installed. */
export async function project(packages: string[], files: Record<string, string> = {}): Promise<string> {
  const folder = tempFolder({ 'package.json': '{ "private": true, "type": "module" }', ...files });
  await run(folder, 'npm', 'install', ...packages);
  return folder;
}
