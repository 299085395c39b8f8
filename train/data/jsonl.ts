import { TstError } from '../../runtime/src/errors.js';
import { isFilled, type Row, type Table } from './row.js';
import { LINE_BREAK, splitLines } from './text.js';
import { place } from './wording.js';

type Fields = Record<string, unknown>;

export function isJsonLines(sample: string, name: string): boolean {
  return /^\s*\{\s*"/.test(sample) || (/\.(jsonl?|ndjson)(\.gz)?$/i.test(name) && isFilled(sample));
}

function parseLine(name: string, json: string, line: number): Fields {
  if (!isFilled(json)) return {};
  let value: unknown;
  try {
    value = JSON.parse(json.trim());
  } catch {
    // The parser's message quotes the line raw, so ours stands in for it.
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Fields;
  const cause = json.trim().startsWith('[')
    ? 'a JSON array'
    : value === undefined
      ? 'not valid JSON'
      : 'not a JSON object';
  throw new TstError(
    `${place(name, line)}: ${cause}. Write one whole object on each line, such as {"text": "…", "style": "…"}.`,
  );
}

function cell(fields: Fields, key: string): string {
  const value = Object.hasOwn(fields, key) ? fields[key] : null;
  if (Array.isArray(value)) return value.filter((item) => typeof item !== 'object').join(' ');
  return typeof value === 'object' ? '' : String(value);
}

/** Replaces a top-level string in place: parsing and printing again would reorder keys and round long numbers. */
function replaceValue(json: string, key: string, value: string): string {
  let depth = 0;
  let previous = '';
  let current: string | undefined;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]/g, (token) => {
    const isValue = previous === ':';
    previous = token;
    if ('{['.includes(token)) depth++;
    else if ('}]'.includes(token)) depth--;
    else if (depth === 1 && token.startsWith('"')) {
      if (!isValue) current = JSON.parse(token) as string;
      else if (current === key) return JSON.stringify(value);
    }
    return token;
  });
}

/** A JSON Lines table, whose columns are the keys found in `sample`, the start of `blocks`. */
export function openJsonLines(name: string, sample: string, blocks: AsyncIterable<string>): Table {
  const lines = sample.split(LINE_BREAK);
  const columns = [...new Set(lines.flatMap((json, index) => Object.keys(parseLine(name, json, index + 1))))];
  const toRow = (json: string, line: number): Row => {
    const fields = parseLine(name, json, line);
    return { line, json, cells: columns.map((key) => cell(fields, key)) };
  };
  async function* rows(): AsyncGenerator<Row[]> {
    let line = 0;
    for await (const batch of splitLines(blocks)) yield batch.map((json) => toRow(json, ++line));
  }
  return {
    name,
    columns,
    get sample() {
      return lines.map((json, index) => toRow(json, index + 1));
    },
    rows: rows(),
    title: '',
    format: ({ json = '' }, column, text) =>
      `${text === undefined ? json : replaceValue(json, columns[column], text)}\n`,
  };
}
