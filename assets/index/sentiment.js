// A bundler emits a file only where its URL is spelled out in full, and may rename it. So each has its own line.
export const sentiment = {
  'manifest.json': new URL('../models/sentiment/manifest.json', import.meta.url).href,
  'vocabulary.json': new URL('../models/sentiment/vocabulary.json', import.meta.url).href,
  'encoder.onnx': new URL('../models/sentiment/encoder.onnx', import.meta.url).href,
  'decoder.onnx': new URL('../models/sentiment/decoder.onnx', import.meta.url).href,
  'words.onnx': new URL('../models/sentiment/words.onnx', import.meta.url).href,
  'classifier.onnx': new URL('../models/sentiment/classifier.onnx', import.meta.url).href,
  'fluency.bin': new URL('../models/sentiment/fluency.bin', import.meta.url).href,
};
