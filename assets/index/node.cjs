/* eslint-disable @typescript-eslint/no-require-imports */
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');

exports.sentiment = pathToFileURL(join(__dirname, '..', 'models', 'sentiment', '/'));
exports.detox = pathToFileURL(join(__dirname, '..', 'models', 'detox', '/'));
