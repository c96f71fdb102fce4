import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** The layers of server/src, each with the ones that it may import. Files beside the folders are open to all. */
const LANGUAGE = ['syntax', 'analysis'];
const ENGINE = ['sql', 'warehouse', 'sources', 'pipeline', 'reconcile', 'publish', 'review', 'explore', 'operations'];
const LAYERS = {
  syntax: [],
  analysis: ['syntax'],
  ide: LANGUAGE,
  ...Object.fromEntries(ENGINE.map((layer, index) => [layer, [...LANGUAGE, ...ENGINE.slice(0, index)]])),
  worker: [...LANGUAGE, 'operations'],
  lsp: [...LANGUAGE, 'ide', 'operations', 'worker'],
  cli: [...LANGUAGE, ...ENGINE, 'lsp'],
};

const NO_DUCKDB = { regex: '^@duckdb/', message: 'Only warehouse/ imports DuckDB.' };
const NO_IO = { regex: '^(node:|vscode)', message: 'The language does no I/O, and knows no editor.' };
const NO_ENGINE = {
  regex: '/(operations/(?!spec$)|worker/)',
  allowTypeImports: true,
  message: "DuckDB never runs in the language server's process. Ask a worker.",
};

function restrictImports(files, patterns) {
  return { files, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

function layerRule([layer, allowed]) {
  const barred = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  return restrictImports(
    [`server/src/${layer}/**`],
    [
      {
        regex: `^(\\.\\./)+(${barred.join('|')})/`,
        message: `${layer}/ may import only: ${allowed.join(', ') || 'itself'}.`,
      },
      ...(layer === 'warehouse' ? [] : [NO_DUCKDB]),
      ...([...LANGUAGE, 'ide'].includes(layer) ? [NO_IO] : []),
      ...(layer === 'lsp' ? [NO_ENGINE] : []),
    ],
  );
}

export default defineConfig(
  globalIgnores(['dist', 'out', '.vscode-test']),
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['{client,server}/src/**/*.ts', 'client/pages/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  restrictImports(
    ['server/src/*.ts'],
    [NO_DUCKDB, { regex: '^\\./\\w+/', message: 'What is open to all layers imports none.' }],
  ),
  Object.entries(LAYERS).map(layerRule),
  {
    files: ['client/pages/**/*.{ts,tsx}'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: '[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]',
          message: "Users' text stays text.",
        },
      ],
    },
  },
  restrictImports(
    ['client/**/*.{ts,tsx}'],
    [
      NO_DUCKDB,
      { regex: '/server/src/(?!(editor-)?protocol$)', message: 'The client knows only the protocol.' },
      { regex: '/server/src/', allowTypeImports: true, message: 'The client imports only types from the server.' },
    ],
  ),
);
