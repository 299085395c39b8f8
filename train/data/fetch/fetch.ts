import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TstError } from '../../../runtime/src/errors.js';
import { writeFailure } from '../failures.js';
import type { Download, Files, Published } from './catalogue.js';

const ATTEMPTS = 3;
const SILENCE_MS = 60_000;
/** Many times the largest pinned file. */
const MOST_BYTES = 2 ** 28;

export function blobId(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** Throws a TstError where asking again would not help. */
async function get(url: string): Promise<Buffer> {
  const abort = new AbortController();
  const watchdog = setTimeout(() => abort.abort(new Error(`no answer for ${SILENCE_MS / 1000} seconds`)), SILENCE_MS);
  try {
    const { ok, status, body } = await fetch(url, { signal: abort.signal });
    if (status >= 500 || status === 429) throw new Error(`HTTP ${status}`);
    if (!ok || !body)
      throw new TstError(`${url} answered HTTP ${status}. Check the address, or give another --mirror.`, 'not-found');
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body as unknown as AsyncIterable<Uint8Array>) {
      watchdog.refresh();
      if ((size += chunk.length) > MOST_BYTES)
        throw new TstError(`${url} is far larger than the pinned file. Give another --mirror.`, 'corrupt');
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(watchdog);
    abort.abort();
  }
}

async function download(url: string, { blob }: Download): Promise<Buffer> {
  for (let attempt = 1; ; attempt++) {
    try {
      const bytes = await get(url);
      const found = blobId(bytes);
      if (found === blob) return bytes;
      throw new TstError(
        `${url} is not the pinned file: its Git blob id is ${found}, not ${blob}. Nothing was written. Check for a proxy or a sign-in page, or give another --mirror.`,
        'corrupt',
      );
    } catch (error) {
      if (error instanceof TstError) throw error;
      const { message } = ((error as Error).cause ?? error) as Error;
      if (attempt === ATTEMPTS)
        throw new TstError(
          `Cannot download ${url} (${message}). Nothing was written. Check the connection, or give a --mirror.`,
          'network',
        );
      await sleep(250 * attempt ** 2);
    }
  }
}

/** The folder appears whole or not at all. */
function writeFolder(folder: string, files: Files): void {
  const staged = join(dirname(resolve(folder)), `.${basename(resolve(folder))}.${process.pid}.partial`);
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(staged, name)), { recursive: true });
      writeFileSync(join(staged, name), content, { flush: true });
    }
    renameSync(staged, resolve(folder));
  } catch (error) {
    if (existsSync(staged)) rmSync(staged, { recursive: true });
    throw writeFailure(folder, error);
  }
}

/** Downloads a published corpus from `origin` into a new folder, with its terms in TERMS.md. */
export async function fetchCorpus(
  corpus: Published,
  folder: string,
  origin: string,
  report: (line: string) => void,
): Promise<void> {
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0)) {
    throw new TstError(`${folder} already exists. Remove it, or give another --out.`);
  }
  const terms = [
    corpus.about,
    '',
    'Terms, as their sources state them:',
    '',
    ...corpus.terms.map((term) => `- ${term}`),
    '',
  ].join('\n');
  report(terms);
  const files: Files = { 'TERMS.md': terms };
  for (const [index, file] of corpus.downloads.entries()) {
    report(`[${index + 1}/${corpus.downloads.length}] ${basename(file.path)}`);
    Object.assign(files, file.unpack(await download(`${origin.replace(/\/+$/, '')}/${file.path}`, file)));
  }
  writeFolder(folder, files);
}
