import { TstError } from '../errors.js';
import type { FileAccess } from './locate.js';

export const webFiles: FileAccess = {
  resolve(location) {
    try {
      return new URL(location, globalThis.document?.baseURI ?? globalThis.location?.href);
    } catch (cause) {
      throw new TstError(`${JSON.stringify(location)} is not a valid URL here. Pass a full one.`, 'usage', { cause });
    }
  },
};
