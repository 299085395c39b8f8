import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { Refusal } from './failures.js';

/** How long a slow client may hold the server up, once the models have nothing left to do. */
const GRACE_MS = 10_000;

/** Gives the function that stops listening, answers the requests under way, and closes each connection after them. */
export function drainer(app: FastifyInstance, isBusy: () => boolean): () => Promise<void> {
  let stopping = false;
  const sockets = new Set<Socket>();
  app.server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  app.addHook('onRequest', (_request, _reply, done) =>
    done(stopping ? new Refusal(503, 'The server is stopping. Try again when it is back.') : undefined),
  );
  app.addHook('onSend', (_request, reply, _payload, done) => {
    if (stopping) reply.header('connection', 'close');
    done();
  });

  return async () => {
    stopping = true;
    let busyAt = Date.now();
    const timer = setInterval(() => {
      if (isBusy()) busyAt = Date.now();
      // Browsers open connections ahead of need, and Node does not count those as idle.
      for (const socket of sockets) if (socket.bytesRead === 0 || Date.now() - busyAt > GRACE_MS) socket.destroy();
    }, 100);
    await app.close().finally(() => clearInterval(timer));
  };
}
