import type { AddressInfo } from 'node:net';
import Fastify, { type FastifyInstance } from 'fastify';
import { TstError } from '../../runtime/src/errors.js';
import { playgroundSite, type NamedBundle } from '../playground/site.js';
import { addApi } from './api.js';
import { Batcher } from './batcher.js';
import { drainer } from './draining.js';
import { Refusal, sendFailure } from './failures.js';
import { startInference, type InferenceCall } from './inference.js';
import { openApi } from './openapi.js';
import { addPlayground } from './playground.js';
import { requireToken } from './token.js';

export type ServerOptions = InferenceCall['load'] & {
  host: string;
  port: number;
  token?: string;
  processes: number;
  /** In bytes. */
  maxBody: number;
  /** In texts. */
  maxQueue: number;
  playground: boolean;
};

export interface Server {
  url: string;
  isLoopback: boolean;
  /** Finishes the requests under way first. */
  close(): Promise<void>;
}

const ROUTES = 'POST /transfer, POST /classify, GET /models, GET /health and GET /openapi.json';
/** For a request to arrive in. The answer may take longer. */
const ARRIVAL_MS = 60_000;

const LISTEN_FAILURES = new Map([
  ['EADDRINUSE', 'the port is in use. Choose another --port'],
  ['EACCES', 'you have no permission to. Choose a --port above 1023'],
]);

async function listen(app: FastifyInstance, host: string, port: number): Promise<AddressInfo> {
  await app.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    if (!error.syscall) throw error;
    const cause = LISTEN_FAILURES.get(error.code!) ?? `${error.code}. Give --host an address of this machine`;
    throw new TstError(`Cannot listen on ${host}, port ${port}: ${cause}.`);
  });
  return app.server.address() as AddressInfo;
}

function jsonApp(maxBody: number): FastifyInstance {
  const app = Fastify({
    bodyLimit: maxBody,
    requestTimeout: ARRIVAL_MS,
    return503OnClosing: false,
    frameworkErrors: (error, _request, reply) => sendFailure(reply, error, maxBody),
  });
  // Bytes that are not UTF-8 would otherwise be replaced silently, and come back as if they were the user's text.
  const [utf8, parse] = [new TextDecoder('utf-8', { fatal: true }), app.getDefaultJsonParser('error', 'error')];
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (request, body: Buffer, done) => {
    let text: string;
    try {
      text = utf8.decode(body);
    } catch (error) {
      return done(error as Error);
    }
    parse(request, text, done);
  });
  app.setErrorHandler((error, _request, reply) => sendFailure(reply, error, maxBody));
  app.setNotFoundHandler((_request, reply) =>
    sendFailure(reply, new Refusal(404, `There is no such route. The routes are ${ROUTES}.`), maxBody),
  );
  return app;
}

export async function startServer(bundles: NamedBundle[], options: ServerOptions): Promise<Server> {
  const { token, device, threads } = options;
  const inference = await startInference(bundles, options.processes, { device, threads });
  try {
    const batcher = new Batcher(inference.runners);
    const app = jsonApp(options.maxBody);
    const drain = drainer(app, () => batcher.pending > 0);
    if (token !== undefined) requireToken(app, token);
    addApi(app, inference, batcher, options.maxQueue);
    const description = openApi(token !== undefined);
    app.get('/openapi.json', async () => description);
    if (options.playground) addPlayground(app, playgroundSite(bundles));

    const { address, family, port } = await listen(app, options.host, options.port);
    return {
      url: `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`,
      isLoopback: /^(127\.|::1$)/.test(address),
      close: () => drain().finally(inference.close),
    };
  } catch (error) {
    await inference.close();
    throw error;
  }
}
