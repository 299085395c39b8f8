export { detox } from './index.js';
