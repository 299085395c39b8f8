import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { TstError } from '../../runtime/src/errors.js';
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

export async function readConfigFile(path: string): Promise<Map<string, unknown>> {
  let settings: unknown;
  try {
    // TextDecoder drops a byte order mark.
    const bytes = await readFile(path);
    settings = JSON.parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
  } catch (error) {
    throw new TstError(`Cannot read the settings in ${path} as JSON: ${(error as Error).message}`);
  }
  if (!isRecord(settings)) throw new TstError(`${path} must hold a JSON object, such as {"training": {"batch": 32}}.`);
  return flatten(settings);
}

function assign(settings: Record<string, Record<string, unknown>>, key: string, value: unknown): void {
  const known = [...flatten(settings).keys()];
  if (!known.includes(key)) {
    const near = known.filter((name) => name.split('.').some((part) => key.split('.').includes(part)));
    throw new TstError(`There is no setting "${key}". Choose from: ${(near.length > 0 ? near : known).join(', ')}.`);
  }
  const [section, name] = key.split('.');
  const needsList = Array.isArray(settings[section][name]) && !Array.isArray(value);
  const items = (): unknown[] => (typeof value === 'string' ? value.split(',').filter(Boolean) : [value]);
  settings[section][name] = needsList ? items() : value;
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
