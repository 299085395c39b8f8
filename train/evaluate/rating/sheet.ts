import { createHash } from 'node:crypto';
import { stringify } from 'csv-stringify/sync';
import { z } from 'zod';
import { Random } from '../../random.js';
import { directionName } from '../directions.js';
import type { SystemOutputs } from '../systems.js';

export const SCALES = ['style', 'content', 'fluency'] as const;

/** Which systems wrote each item of a sheet. Raters never see it. */
export const keySchema = z.object({ systems: z.array(z.string()), items: z.record(z.string(), z.array(z.string())) });
export type Key = z.infer<typeof keySchema>;

interface Item {
  to: string;
  source: string;
  rewrite: string;
  systems: string[];
}

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** Every system's rewrite of `count` sources, taken from each direction in turn. Equal rewrites are one item. */
function drawItems(systems: SystemOutputs[], count: number, random: Random): Item[] {
  const all = systems.flatMap(({ system, rewrites }) => rewrites.map((each) => ({ ...each, system: system.name })));
  const directions = new Map(all.map((each) => [directionName(each), each.sources]));
  const drawn = [...directions]
    .flatMap(([direction, sources]) =>
      random.shuffle([...sources.keys()]).map((line, turn) => ({ direction, line, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .slice(0, count);
  return drawn.flatMap(({ direction, line }) => {
    const items = new Map<string, Item>();
    for (const { to, sources, outputs, system } of all.filter((each) => directionName(each) === direction)) {
      const rewrite = oneLine(outputs[line]);
      if (!items.has(rewrite)) items.set(rewrite, { to, source: oneLine(sources[line]), rewrite, systems: [] });
      items.get(rewrite)!.systems.push(system);
    }
    return [...items.values()];
  });
}

/** A blind, shuffled sheet as CSV, and its key. */
export function makeSheet(systems: SystemOutputs[], sources: number, seed: number): { csv: string; key: Key } {
  const random = new Random(seed);
  const items = random.shuffle(drawItems(systems, sources, random));
  // The ids differ from sheet to sheet, so a wrong key is noticed. The letter keeps spreadsheets from reading a number.
  const stamp = createHash('sha256').update(JSON.stringify(items)).digest('hex').slice(0, 5);
  const ids = items.map((_, index) => `r${stamp}-${index + 1}`);
  const rows = items.map(({ to, source, rewrite }, index) => [ids[index], to, source, rewrite, '', '', '']);
  return {
    // Quotes keep a semicolon in the text from starting a cell in spreadsheets that split there.
    csv: stringify([['item', 'target', 'source', 'rewrite', ...SCALES], ...rows], {
      bom: true,
      escape_formulas: true,
      quoted_string: true,
    }),
    key: {
      systems: systems.map(({ system }) => system.name),
      items: Object.fromEntries(items.map((item, index) => [ids[index], item.systems])),
    },
  };
}
