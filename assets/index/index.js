export { detox } from './detox.js';
export { sentiment } from './sentiment.js';
