import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import { Refusal } from './failures.js';
import { PLAYGROUND_ROUTE } from './playground.js';

const hash = (text: string): Buffer => createHash('sha256').update(text).digest();

/**
 * Everything but /health needs the token. That includes the playground, whose files hold the models. A browser cannot
 * be made to send a bearer token for a page, so there the token may also be the password that the browser asks for.
 */
export function requireToken(app: FastifyInstance, token: string): void {
  const expected = hash(token);
  app.addHook('onRequest', async ({ headers, routeOptions: { url } }) => {
    if (url === '/health') return;
    const isPage = url === PLAYGROUND_ROUTE;
    const [, scheme = '', value = ''] = /^(bearer|basic) +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    const password = (): string =>
      isPage
        ? Buffer.from(value, 'base64')
            .toString()
            .replace(/^[^:]*:/, '')
        : '';
    if (timingSafeEqual(hash(scheme.toLowerCase() === 'basic' ? password() : value), expected)) return;
    throw new Refusal(401, 'Send the server\'s token in the header "Authorization: Bearer TOKEN".', {
      'www-authenticate': isPage ? 'Basic realm="tst: the token is the password"' : 'Bearer',
    });
  });
}
