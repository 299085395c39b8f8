// Builds the playground's page into dist/playground. site.ts adds the models and ONNX Runtime.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('page', import.meta.url)),
  entryPoints: ['index.html', 'icon.svg', 'style.css', 'main.ts', 'worker.ts'],
  outdir: '../../../dist/playground',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  plugins: [
    {
      // ONNX Runtime's script must match its .wasm file, so both come from the installed package, side by side.
      name: 'onnxruntime',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^onnxruntime-web\// }, ({ path }) => ({
          path: `./ort/${path.split('/')[1]}.js`,
          external: true,
        })),
    },
  ],
});
