export { sentiment } from './index.js';
