// A bundler emits a file only where its URL is spelled out in full, and may rename it. So each has its own line.
export const detox = {
  'manifest.json': new URL('../models/detox/manifest.json', import.meta.url).href,
  'vocabulary.json': new URL('../models/detox/vocabulary.json', import.meta.url).href,
  'encoder.onnx': new URL('../models/detox/encoder.onnx', import.meta.url).href,
  'decoder.onnx': new URL('../models/detox/decoder.onnx', import.meta.url).href,
  'words.onnx': new URL('../models/detox/words.onnx', import.meta.url).href,
  'classifier.onnx': new URL('../models/detox/classifier.onnx', import.meta.url).href,
  'fluency.bin': new URL('../models/detox/fluency.bin', import.meta.url).href,
};
