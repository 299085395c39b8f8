import { z } from 'zod';
import { TstError } from '../../runtime/src/errors.js';
import { readLines } from '../data/lines.js';
import type { CorpusSize } from '../method.js';
import { methodNamed } from '../methods.js';
import { commonSettings, type Config } from './schema.js';

/** Settings by dotted key, such as `training.batch`. */
export type Overrides = ReadonlyMap<string, unknown>;

export interface ConfigRequest {
  method?: string;
  preset?: string;
  seed?: number;
  overrides?: Overrides;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Nested settings by dotted key. */
export function flatten(settings: object, prefix = ''): Map<string, unknown> {
  return new Map(
    Object.entries(settings).flatMap(([key, value]): [string, unknown][] =>
      isRecord(value) ? [...flatten(value, `${prefix}${key}.`)] : [[prefix + key, value]],
    ),
  );
}

/** Reads `KEY=VALUE`. A value that is not JSON is a string. */
export function parseAssignment(text: string): [string, unknown] {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new TstError(`--set takes KEY=VALUE, such as training.batch=32, but got "${text}".`);
  try {
    return [key, JSON.parse(value)];
  } catch {
    return [key, value];
  }
}

export async function readJsonObject(path: string, example: string): Promise<Record<string, unknown>> {
  const text = (await readLines(path)).join('\n');
  let settings: unknown;
  try {
    settings = JSON.parse(text);
  } catch (error) {
    const [reason, position] = (error as Error).message.replace(/\s+/g, ' ').split(/ at position (\d+)/);
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length},` : '';
    throw new TstError(`${path}${line} is not JSON: ${reason}. Use double quotes, and no comments or trailing commas.`);
  }
  if (!isRecord(settings)) throw new TstError(`${path} must hold a JSON object, such as ${example}.`);
  return settings;
}

export async function readConfigFile(path: string): Promise<Map<string, unknown>> {
  return flatten(await readJsonObject(path, '{"training": {"batch": 32}}'));
}

/** A list may be written `a,b`. One of names takes numbers too, as styles are often called 0 and 1. */
function asList(value: unknown, ofNumbers: boolean): unknown[] {
  const items = Array.isArray(value) ? value : typeof value === 'string' ? value.split(',').filter(Boolean) : [value];
  return items.map((item: unknown) => {
    if (typeof item === 'number') return ofNumbers ? item : String(item);
    if (typeof item !== 'string') return item;
    return ofNumbers && Number.isFinite(Number(item)) ? Number(item) : item.trim();
  });
}

function assign(settings: Record<string, Record<string, unknown>>, key: string, value: unknown): void {
  const known = [...flatten(settings).keys()];
  if (!known.includes(key)) {
    const near = known.filter((name) => name.split('.').some((part) => key.split('.').includes(part)));
    throw new TstError(`There is no setting "${key}". Choose from: ${(near.length > 0 ? near : known).join(', ')}.`);
  }
  const [section, name] = key.split('.');
  const preset = settings[section][name];
  settings[section][name] = Array.isArray(preset) ? asList(value, typeof preset[0] === 'number') : value;
}

/** A preset fitted to the corpus's size, with the user's settings on top, checked. */
export function resolveConfig(request: ConfigRequest, size: CorpusSize): Config {
  const overrides = new Map(request.overrides);
  const take = (key: string): unknown => {
    const value = overrides.get(key);
    overrides.delete(key);
    return value;
  };
  const [fileMethod, filePreset, fileSeed] = ['method', 'preset', 'seed'].map(take);
  const methodName = request.method ?? String(fileMethod ?? 'sast');
  const method = methodNamed(methodName);
  const preset = request.preset ?? String(filePreset ?? method.defaultPreset);
  if (!Object.hasOwn(method.presets, preset)) {
    const names = Object.keys(method.presets).join(', ');
    throw new TstError(`The method ${methodName} has no preset "${preset}". Choose from: ${names}.`);
  }

  const settings = structuredClone(method.presets[preset](size));
  for (const [key, value] of overrides) assign(settings, key, value);
  const given = { ...settings, seed: request.seed ?? fileSeed ?? 1 };
  const parsed = commonSettings.extend({ model: method.settings, seed: z.number().int().min(0) }).safeParse(given);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    const key = path.slice(0, 2).join('.');
    throw new TstError(`The setting ${key} cannot be ${JSON.stringify(flatten(given).get(key))}. ${message}.`);
  }
  return { method: methodName, preset, ...parsed.data };
}
