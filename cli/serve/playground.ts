import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import type { SiteFile } from '../playground/site.js';

export const PLAYGROUND_ROUTE = '/*';

/** An address is only ever looked up in the site's list, and never made into a path. */
export function addPlayground(app: FastifyInstance, site: ReadonlyMap<string, SiteFile>): void {
  app.get<{ Params: { '*': string } }>(PLAYGROUND_ROUTE, async (request, reply) => {
    const file = site.get(`/${request.params['*'] || 'index.html'}`);
    if (!file) return reply.callNotFound();
    reply.headers({ 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff' });
    if ('content' in file) return reply.type(file.type).send(file.content);
    const { size, mtimeMs } = await stat(file.path);
    const etag = `"${size}-${mtimeMs}"`;
    if (request.headers['if-none-match'] === etag) return reply.code(304).header('etag', etag).send();
    return reply.type(file.type).headers({ etag, 'content-length': size }).send(createReadStream(file.path));
  });
}
