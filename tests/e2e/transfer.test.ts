import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { startTst, tempFolder, tst } from '../support/cli.js';
import { asLines, SAVED_AS } from '../support/saved-as.js';
import { swapBundle } from '../support/swap-bundle.js';

const model = tempFolder(swapBundle());
const TRANSFER = ['transfer', '--model', model, '--to', 'positive'];

/** Runs the command in a new folder that holds `files`. */
async function transfer(args: string[], files = {}, input?: string) {
  const cwd = tempFolder(files);
  const result = await tst([...TRANSFER, ...args], { cwd, input });
  return { ...result, files: readdirSync(cwd).sort(), read: (name) => readFileSync(join(cwd, name)) };
}

describe('tst transfer', () => {
  it('rewrites its arguments, and loads nothing that training or serving needs', async () => {
    const args = [...TRANSFER, "The pizza at Zoë's was awful!", 'We love it.'];
    const { code, stdout, stderr } = await tst(args, { env: { NODE_DEBUG: 'esm,module' } });
    expect([code, stdout]).toEqual([0, "The pizza at Zoë's was great!\nWe love it.\n"]);
    const packages = new Set(stderr.match(/(?<=node_modules\/)[@\w-]+(?=\/)/g));
    expect([...packages].sort()).toEqual(['commander', 'onnxruntime-common', 'onnxruntime-node']);
  });

  it('writes a result object for each text, and passes its options on', async () => {
    const { stdout } = await transfer(['--json', '--keep', 'rude', '--alternatives', '2', 'Bad food, rude staff.']);
    expect(JSON.parse(stdout)).toMatchObject({
      text: 'Excellent food, rude staff.',
      edits: [{ start: 0, end: 3, text: 'Excellent' }],
      alternatives: { length: 2 },
    });
  });

  it('answers each line of standard input before the next, and ends quietly when its reader does', async () => {
    const { child, finished } = startTst(TRANSFER);
    for (const [line, answer] of [
      ['We hate it.\n', 'We love it.\n'],
      ['\n', '\n'],
    ]) {
      child.stdin.write(line);
      expect(await once(child.stdout, 'data')).toEqual([answer]);
    }
    child.stdout.destroy();
    child.stdin.end('Rude staff.\n');
    expect(await finished).toMatchObject({ code: 0, stderr: '' });
  });

  const LINES = ['', 'Zoë’s pizza was  AWFUL ', '', '\t', 'constructor __proto__ <eos> was bad', '', 'We love it.'];
  const rewritten = asLines(LINES).replace('AWFUL', 'GREAT').replace('bad', 'excellent');

  it.each(['UTF-8 with a mark', 'UTF-16BE', 'Windows-1252', 'a stray byte', 'CR', 'no final line break', 'gzip'])(
    'lines its output up with a file saved with %s',
    async (way) => {
      const { stdout } = await transfer(['--input', 'in.txt'], { 'in.txt': SAVED_AS[way](asLines(LINES)) });
      expect(stdout).toBe(rewritten);
    },
  );

  it('keeps the order of many batches', async () => {
    const numbered = (word) =>
      asLines(Array.from({ length: 3000 }, (_, at) => (at % 9 ? '' : `${word} ${at}`).padEnd(50)));
    const { read } = await transfer(['--output', 'out.gz'], {}, numbered('rude'));
    expect(gunzipSync(read('out.gz')).toString()).toBe(numbered('kind'));
  });
});

describe('tst transfer on a table', () => {
  it('rewrites one column in place, and keeps the rest', async () => {
    const table = (word) =>
      `\ufeffOur reviews\r\nid;note;remark\r\n007;awful;"It was ${word};\n""so"" ${word}."\r\n\r\n2;"a;b";\r\n3\r\n`;
    const args = ['--input', 'in.csv', '--column', 'Remark', '--output', 'in.csv'];
    const { read, files } = await transfer(args, { 'in.csv': table('awful') });
    expect([read('in.csv').toString(), files]).toEqual([table('great'), ['in.csv']]);
  });

  it('rewrites one key of JSON Lines, and no other byte', async () => {
    const table = (word) => `{"id": 12345678901234567890, "text": "${word}", "of": {"text": "bad"}}\n\n{"text":null}\n`;
    expect((await transfer(['--input', 'in.jsonl'], { 'in.jsonl': table('bad') })).stdout).toBe(table('excellent'));
  });

  it('rewrites the first row too with --no-header', async () => {
    const { stdout } = await transfer(['--column', '2', '--no-header'], {}, '\trude\n1\tbad\n2\tawful\n');
    expect(stdout).toBe('\tkind\n1\texcellent\n2\tgreat\n');
  });

  it('does not take a row of data for the header', async () => {
    const table = 'id,kind,remark\n1,comment,bad\n2,post,rude\n3,comment,awful\n';
    const { code, stderr } = await transfer(['--input', 'in.csv'], { 'in.csv': table });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/line 1: there is no text column.*--column/)]);
  });
});

describe('tst transfer when things go wrong', () => {
  it('leaves an earlier output as it was when the input is broken', async () => {
    const files = { 'in.csv': 'id,text\n1,bad\n2,bad, rude\n', 'out.csv': 'earlier' };
    const result = await transfer(['--input', 'in.csv', '--output', 'out.csv'], files);
    expect(result).toMatchObject({ code: 2, files: ['in.csv', 'out.csv'] });
    expect(result.stderr).toMatch(/in.csv, line 3: 3 cells/);
    expect(result.read('out.csv').toString()).toBe('earlier');
  });

  it('leaves no file behind on Ctrl-C', async () => {
    const cwd = tempFolder();
    const { child, finished } = startTst([...TRANSFER, '--output', 'out.txt'], { cwd });
    child.stdin.write('bad\n');
    const written = () => readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'));
    await expect.poll(written, { timeout: 60_000 }).toEqual(['excellent\n']);
    child.kill('SIGINT');
    expect([(await finished).signal, readdirSync(cwd)]).toEqual(['SIGINT', []]);
  });

  it.each([
    [['--model', 'nowhere', 'x'], /There is no model "nowhere"/],
    [['--to', 'formal', 'x'], /"formal". Give --to one of: negative, positive/],
    [['--input', 'absent.txt'], /Cannot read absent.txt: there is no such file/],
    [['--input', 'long.txt'], /long.txt, line 2: over the limit of 1 MB/],
    [['--input', 'long.txt', 'x'], /not both/],
    [['--output', 'no/out.txt', 'x'], /Cannot write no\/out.txt: its folder does not exist/],
  ])('gives one message and exit code 2 for %j', async (args, message) => {
    const { code, stderr } = await transfer(args, { 'long.txt': `a\n${'x'.repeat(2 ** 20 + 1)}` });
    expect([code, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringMatching(message)]]);
  });
});
