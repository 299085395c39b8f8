import { openPage } from '../support/browser.js';
import { folderRoutes, serveFiles } from '../support/file-server.js';
import { webApp } from '../support/web-app.js';

/** Opens page.ts in Chromium, served beside the bundles in `folder`. The caller closes the server. */
export async function openParityPage(folder: string) {
  const server = await serveFiles({ ...webApp("import './tests/parity/page.ts';"), ...folderRoutes('', folder) });
  const { page } = await openPage(`${server.url}/index.html`);
  return { server, page };
}
