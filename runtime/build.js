// Builds the package: one file for each entry, and the types twice, as TypeScript tells import from require by folder.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const bundle = (entryPoints, options) =>
  build({
    entryPoints,
    bundle: true,
    packages: 'external',
    target: 'es2022',
    format: 'esm',
    outdir: 'dist',
    ...options,
  });
await bundle(['src/browser.ts', 'src/wasm.ts']);
await bundle(['src/node.ts'], { platform: 'node' });
await bundle(['src/node.ts'], {
  platform: 'node',
  format: 'cjs',
  outdir: 'dist/cjs',
  define: { 'import.meta.url': '__filename' },
});

execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc')], { stdio: 'inherit' });
cpSync('dist/types', 'dist/cjs', { recursive: true });
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
