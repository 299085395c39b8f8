import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

const ours = (...folders) => ({
  regex: `^(\\.\\./)+(${folders.join('|')})/`,
  message: 'Text flows one way: corpus, train, export, runtime. See docs/architecture.md.',
});
const tfjs = { group: ['@tensorflow/*'], message: 'Only train/ uses TF.js.' };
const imports = (folder, ...patterns) => ({
  files: [`${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

export default [
  { ignores: ['**/dist/', 'runs/'] },
  js.configs.recommended,
  ...ts.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.ts'],
    ignores: ['tests/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  imports('runtime', ours('cli', 'export', 'graphs', 'train', 'assets'), tfjs),
  imports('graphs', ours('cli', 'export', 'runtime', 'train', 'assets'), tfjs),
  imports('export', ours('cli', 'train(?!/checkpoint/)'), tfjs),
  imports('train', ours('cli', 'export')),
  imports('train/checkpoint', ours('cli', 'export'), tfjs),
  imports('cli', tfjs),
];
