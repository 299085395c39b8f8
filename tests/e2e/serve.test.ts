import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as schemas from '../../cli/serve/schemas.js';
import { loadModel } from '../../runtime/src/node.js';
import { describeBrowser, openPage } from '../support/browser.js';
import { tempFolder, tst } from '../support/cli.js';
import { under } from '../support/file-server.js';
import { startService, until, type Service } from '../support/services.js';
import { swapBundle } from '../support/swap-bundle.js';

const cwd = tempFolder({
  ...under('both', swapBundle()),
  ...under('gloomy/model', swapBundle({ targets: ['negative'] })),
  ...under('damaged', { ...swapBundle(), 'encoder.onnx': 'x' }),
  'both/notes.txt': 'private',
  'secret.txt': 'private',
});
const started: Service[] = [];
afterAll(() => Promise.all(started.map((service) => service.stop('SIGKILL'))));

async function serve(args: string[], token?: string) {
  const service = startService(['serve', '--port', '0', '--processes', '1', ...args], {
    cwd,
    env: { TST_TOKEN: token },
  });
  started.push(service);
  const [, url] = await service.says(/(http:\S+)\n/);
  const call = async (path: string, body?: unknown, headers = {}) => {
    const response = await fetch(url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${token}`, ...headers },
      body: typeof body === 'string' || body instanceof Buffer ? body : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
  return { ...service, url, call, health: async () => (await call('/health')).body };
}

describe('tst serve', () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => void (server = await serve(['--model', 'both', '--max-body', '20000', '--max-queue', '300'])));

  it("listens on loopback, and gives the runtime's results in the shapes that it describes", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    const model = await loadModel(join(cwd, 'both'), { threads: 1 });
    const text = "The pizza at Zoë's was awful! 🍕\nThe staff were rude.";
    const options = { to: 'positive', keep: ['rude'], alternatives: 2 };
    const { body } = await server.call('/transfer', { text, ...options });
    expect(body.text).toBe("The pizza at Zoë's was great! 🍕\nThe staff were rude.");
    expect(schemas.transferResult.parse(body)).toEqual(await model.transfer(text, options));
    const verdicts = await server.call('/classify', { text: [text, 'I love it.', ''] });
    expect(schemas.classification.array().parse(verdicts.body)).toEqual(await model.classify([text, 'I love it.', '']));
    expect((await server.call('/transfer', { text: [], to: 'positive' })).body).toEqual([]);
    const { styles, targets, device } = model;
    expect((await server.call('/models')).body).toEqual([{ name: 'both', method: 'swap', styles, targets, device }]);
    await model.dispose();
  });

  it('describes itself in OpenAPI', async () => {
    const { body } = await server.call('/openapi.json');
    expect(Object.keys(body.paths)).toEqual(['/transfer', '/classify', '/models', '/health']);
    expect(body.components.schemas.transferRequest).toMatchObject({
      required: ['text'],
      properties: { beam: { maximum: 64 } },
    });
    const references = [...JSON.stringify(body).matchAll(/"\$ref":"#\/components\/schemas\/(\w+)"/g)].map(
      ([, name]) => name,
    );
    expect(new Set(references)).toEqual(new Set(Object.keys(body.components.schemas)));
  });

  it('merges concurrent requests, and gives each its own answer', async () => {
    const before = await server.health();
    const answers = await Promise.all(
      Array.from({ length: 128 }, (_, n) =>
        server.call('/transfer', { text: `pizza ${n} was awful`, to: n % 4 ? 'positive' : 'negative' }),
      ),
    );
    answers.forEach(({ body }, n) => expect(body.text).toBe(`pizza ${n} was ${n % 4 ? 'great' : 'awful'}`));
    const after = await server.health();
    expect(after.texts - before.texts).toBe(128);
    expect(after.batches - before.batches).toBeLessThan(128);
  });

  it.each([
    ['no JSON', '{"text": ', 400, /not JSON/],
    ['nothing', '', 400, /not JSON/],
    ['Latin-1', Buffer.from('{"text": "Zoë", "to": "positive"}', 'latin1'), 400, /UTF-8/],
    ['a list', [], 400, /expected object/],
    ['no text', { to: 'positive' }, 400, /"text"/],
    ['a number for a text', { text: ['a', 5], to: 'positive' }, 400, /list of strings/],
    ['a misspelt key', { txt: 'a' }, 400, /no key "txt".*text/],
    ['no target', { text: 'a' }, 400, /"to".*negative, positive/],
    ['an unknown style', { text: 'a', to: 'happy' }, 400, /one of negative, positive/],
    ['too wide a beam', { text: 'a', to: 'positive', beam: 1000 }, 400, /"beam"/],
    ['an unknown model', { text: 'a', to: 'positive', model: './gloomy' }, 400, /no model.*"both"/],
    ['too many bytes', { text: 'a'.repeat(20_000), to: 'positive' }, 413, /--max-body/],
    ['too many texts', { text: Array(301).fill('a'), to: 'positive' }, 413, /--max-queue/],
  ])('refuses %s', async (_, body, status, message) => {
    expect(await server.call('/transfer', body)).toMatchObject({
      status,
      body: { error: expect.stringMatching(message) },
    });
  });

  it("refuses a body that another site's form could send", async () => {
    const answer = await server.call('/classify', { text: 'a' }, { 'content-type': 'text/plain' });
    expect(answer).toMatchObject({ status: 400, body: { error: expect.stringContaining('application/json') } });
  });

  it("serves the playground's files, and no others", async () => {
    const page = await fetch(server.url);
    expect(await page.text()).toContain('<title>tst playground');
    expect((await fetch(server.url, { headers: { 'if-none-match': page.headers.get('etag') } })).status).toBe(304);
    // Unlike fetch, this sends a path as it is written.
    const status = async (path: string) => (await once(get(server.url, { path }), 'response'))[0].resume().statusCode;
    expect(await status('/models/both/manifest.json')).toBe(200);
    for (const path of [
      '/secret.txt',
      '/models/both/notes.txt',
      '/models/both/../secret.txt',
      '/models/both/%2e%2e%2fsecret.txt',
      `/${cwd}/secret.txt`,
    ]) {
      expect(await status(path), path).toBe(404);
    }
    expect(await server.call('/%zz')).toMatchObject({ status: 400, body: { error: expect.any(String) } });
  });

  it('says why it cannot start', async () => {
    const failure = (message: RegExp) => ({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
    const start = (model, port, env = {}) =>
      tst(['serve', '--model', model, '--port', port, '--processes', '1'], { cwd, env });
    expect(await start('both', new URL(server.url).port)).toMatchObject(failure(/port is in use/));
    expect(await start('damaged', '0')).toMatchObject(failure(/encoder.onnx/));
    expect(await start('both', '0', { TST_TOKEN: '' })).toMatchObject(failure(/token is empty/));
  });

  it('while busy, answers health checks, turns the overflow away, and finishes its work on SIGTERM', async () => {
    const unused = connect(Number(new URL(server.url).port), '127.0.0.1').resume();
    const text = Array(300).fill('We hate it, the food was awful. The staff were rude.');
    const slow = server.call('/transfer', { text, to: 'positive', beam: 64 });
    await until(async () => (await server.health()).pending === 300);
    const overflow = await server.call('/classify', { text: 'a' });
    expect([overflow.status, overflow.headers.get('retry-after')]).toEqual([429, '1']);
    const [finished] = await Promise.all([server.stop(), once(unused, 'close')]);
    expect((await slow).body.map(({ text }) => text)).toEqual(
      Array(300).fill('We love it, the food was great. The staff were kind.'),
    );
    expect(finished.code).toBe(0);
  });
});

describe('tst serve with a token and two models', () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => void (server = await serve(['--model', 'gloomy', '--model', 'both'], 'se:cret')));

  it('keeps all but the health check behind the token', async () => {
    for (const authorization of ['', 'Bearer wrong', 'se:cret', `Basic ${btoa('me:wrong')}`]) {
      for (const path of ['/models', '/%6dodels', '/openapi.json', '/', '/models/both/encoder.onnx']) {
        expect((await server.call(path, undefined, { authorization })).status, path).toBe(401);
      }
      expect((await server.call('/transfer', { text: 'a' }, { authorization })).status).toBe(401);
      expect((await server.call('/health', undefined, { authorization })).status).toBe(200);
    }
    expect((await server.call('/models', undefined, { authorization: `Basic ${btoa('me:se:cret')}` })).status).toBe(
      401,
    );
    expect((await server.call('/openapi.json')).body.security).toEqual([{ token: [] }]);
  });

  it('finds the model by its name, or by a style that only it writes', async () => {
    const answer = async (body) => (await server.call('/transfer', body)).body;
    expect(await answer({ text: 'It was awful.', to: 'positive' })).toMatchObject({ text: 'It was great.' });
    expect(await answer({ text: 'It was great.', model: 'gloomy' })).toMatchObject({ text: 'It was awful.' });
    expect((await answer({ text: 'It was great.', to: 'negative' })).error).toMatch(/"gloomy", "both"/);
  });

  describeBrowser('in a browser', () => {
    it('shows a working playground to one who gives the token as a password', async () => {
      const { page, errors } = await openPage(server.url, { httpCredentials: { username: 'me', password: 'se:cret' } });
      await page.waitForSelector('[data-state=ready]');
      await page.fill('#input', 'It was great.');
      await expect.poll(() => page.innerText('#output'), { timeout: 120_000 }).toBe('It was greatawful.');
      expect(errors).toEqual([]);
    });
  });
});
