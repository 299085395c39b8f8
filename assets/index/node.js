import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

// Not `new URL(folder, import.meta.url)`, which a server's bundler would try to emit as a file.
const folder = (name) => pathToFileURL(join(dirname(fileURLToPath(import.meta.url)), '..', 'models', name, '/'));

export const sentiment = folder('sentiment');
export const detox = folder('detox');
