// Makes the .vsix for this platform, or for a named one: `npm run package -- win32-x64 [--out FILE]`.
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { NOTICES } from './notices.mjs';
import { npm, PAGES, readJson, root, SQLITE_BINARIES } from './project.mjs';

/** The suffix of DuckDB's binding, by VS Code's name for the platform. */
const PLATFORMS = {
  'linux-x64': 'linux-x64',
  'linux-arm64': 'linux-arm64',
  'alpine-x64': 'linux-x64-musl',
  'alpine-arm64': 'linux-arm64-musl',
  'darwin-x64': 'darwin-x64',
  'darwin-arm64': 'darwin-arm64',
  'win32-x64': 'win32-x64',
  'win32-arm64': 'win32-arm64',
};

const CONTENT = [
  ...['cli', 'cli-main', 'extension', 'server', 'server-main', 'worker'].map((name) => `dist/${name}.js`),
  ...PAGES.flatMap((name) => [`dist/pages/${name}.js`, `dist/pages/${name}.css`]),
  'dist/drivers',
  NOTICES,
  ...['samples/claims/claims.load', 'samples/claims/incoming'],
  ...['syntaxes', 'client/media', 'docs/images', 'README.md', 'CHANGELOG.md', 'LICENSE'],
];

function thisPlatform() {
  const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
  return `${isMusl ? 'alpine' : process.platform}-${process.arch}`;
}

/** The folder of a binding: the installed one, or else one fetched into `scratch`. */
function bindingFolder(name, scratch) {
  if (existsSync(join(root, 'node_modules', name))) return join(root, 'node_modules', name);
  const { version } = readJson('node_modules/@duckdb/node-bindings/package.json');
  // Without --force, npm refuses a package that is meant for another platform.
  npm(
    ['install', `${name}@${version}`, '--prefix', scratch, '--force', '--ignore-scripts', '--loglevel=error'],
    scratch,
  );
  return join(scratch, 'node_modules', name);
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { out: { type: 'string' } } });
const target = positionals[0] ?? thisPlatform();
if (!Object.hasOwn(PLATFORMS, target)) {
  console.error(`There is no DuckDB for ${target}. The platforms are ${Object.keys(PLATFORMS).join(', ')}.`);
  process.exit(2);
}

const manifest = readJson('package.json');
const scratch = mkdtempSync(join(tmpdir(), 'loadspec-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

// The extension is laid out in a folder of its own, so that it holds what is listed here and one platform's binding.
const stage = join(scratch, 'extension');
for (const path of CONTENT) cpSync(join(root, path), join(stage, path), { recursive: true });
const sqlite = join(
  SQLITE_BINARIES,
  target.replace('alpine', 'linux'),
  `@photostructure+sqlite.${target.startsWith('alpine') ? 'musl' : 'glibc'}.node`,
);
cpSync(join(root, sqlite), join(stage, sqlite));
const binding = `@duckdb/node-bindings-${PLATFORMS[target]}`;
cpSync(bindingFolder(binding, scratch), join(stage, 'dist/node_modules', binding), { recursive: true });
const forNpm = { bin: undefined, scripts: undefined, dependencies: undefined, devDependencies: undefined };
writeFileSync(join(stage, 'package.json'), JSON.stringify({ ...manifest, ...forNpm, files: ['**'] }, null, 2));

const packagePath = resolve(values.out ?? `${manifest.name}-${target}-${manifest.version}.vsix`);
mkdirSync(dirname(packagePath), { recursive: true });
await createVSIX({
  cwd: stage,
  packagePath,
  target,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: manifest.repository !== undefined,
});
