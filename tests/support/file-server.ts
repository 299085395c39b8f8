import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, sep } from 'node:path';

const TYPES = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};

export type Route = string | Uint8Array | ((response: ServerResponse) => void);

/** Serves `routes`, which may be changed later, on a free loopback port. `requests` lists what was asked for. */
export async function serveFiles(routes: Record<string, Route> = {}, headers: Record<string, string> = {}) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const path = request.url.split('?')[0];
    const route = routes[path];
    if (typeof route === 'function') return route(response);
    response.writeHead(route === undefined ? 404 : 200, { 'content-type': TYPES[extname(path)] ?? '', ...headers });
    response.end(route);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, routes, requests, close };
}

/** Routes for a bundle's files in a folder such as `/model`. */
export function under(folder: string, files: Record<string, Route>): Record<string, Route> {
  return Object.fromEntries(Object.entries(files).map(([name, file]) => [`${folder}/${name}`, file]));
}

/** Routes for every file below a folder on disk. */
export function folderRoutes(prefix: string, folder: string): Record<string, Route> {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return under(
    prefix,
    Object.fromEntries(files.map((name) => [name.replaceAll(sep, '/'), readFileSync(join(folder, name))])),
  );
}
