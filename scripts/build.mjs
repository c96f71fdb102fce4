// Bundles the product into dist/. With names as arguments, such as `cli`, it makes those bundles only.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { writeNotices } from './notices.mjs';
import { DRIVERS, driverBundle, PAGES, root, SQLITE_BINARIES } from './project.mjs';

const dist = join(root, 'dist');

/** Keeps the language server in its one bundle, so that no other command has to read it. */
const sharedServer = {
  name: 'shared-server',
  setup(bundler) {
    bundler.onResolve({ filter: /(^\.|\/lsp)\/server$/ }, ({ importer }) =>
      importer.startsWith(join(root, 'server')) ? { path: './server.js', external: true } : undefined,
    );
  },
};

/** Each driver has a bundle of its own, which is read only when a spec uses it. */
const separateDrivers = {
  name: 'separate-drivers',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w]/ }, ({ path, importer }) =>
      DRIVERS.includes(path) && importer.startsWith(join(root, 'server'))
        ? { path: `./${driverBundle(path)}`, external: true }
        : undefined,
    );
  },
};

/** esbuild would copy all the members of one of Node's modules again for each file that imports it whole. */
const sharedBuiltins = {
  name: 'shared-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|os|path)$/ }, ({ path, importer }) =>
      importer.startsWith(join(root, 'server')) ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `export default require('${path}');`,
    }));
  },
};

const inputs = [];

async function bundle(entry, output, options = {}) {
  const { metafile } = await build({
    metafile: true,
    absWorkingDir: root,
    entryPoints: [entry],
    outfile: join(dist, output),
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    // ES modules shake out better, and jsonc-parser's other build cannot be bundled.
    mainFields: ['module', 'main'],
    supported: { 'dynamic-import': false },
    external: ['vscode', '@duckdb/node-bindings-*'],
    plugins: [sharedServer, separateDrivers],
    minify: true,
    sourcemap: true,
    logLevel: 'warning',
    ...options,
  });
  inputs.push(...Object.keys(metafile.inputs));
}

/** The bundle is one function, which the launcher calls. */
async function bundleCli() {
  const cache = join(dist, 'cli-main.cache');
  // V8 takes any source of the same length for the one that it compiled, so old bytecode must never outlive its source.
  rmSync(cache, { force: true });
  await bundle('server/src/cli/main.ts', 'cli-main.js', {
    banner: { js: '(function (require, module, exports, __dirname) {' },
    footer: { js: '})' },
    plugins: [sharedServer, separateDrivers, sharedBuiltins],
  });
  saveBytecode();
  copyFileSync(join(root, 'scripts/launcher.cjs'), join(dist, 'cli.js'));
  chmodSync(join(dist, 'cli.js'), 0o755);
}

/** Bytecode for every function would take longer to read than that of a run's own, so the sample is loaded to find those. */
function saveBytecode() {
  const folder = mkdtempSync(join(tmpdir(), 'loadspec-build-'));
  try {
    for (const name of ['claims.load', 'incoming'])
      cpSync(join(root, 'samples/claims', name), join(folder, name), { recursive: true });
    execFileSync(process.execPath, [join(root, 'scripts/save-bytecode.cjs'), 'run', join(folder, 'claims.load')]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What a webview shows: a script, and the style sheet that it imports. */
function bundlePage(name) {
  const options = { platform: 'browser', target: 'chrome122', format: 'iife', mainFields: undefined };
  return bundle(`client/pages/${name}/main.tsx`, `pages/${name}.js`, options);
}

function bundleDrivers() {
  cpSync(join(root, 'node_modules/@photostructure/sqlite/prebuilds'), join(root, SQLITE_BINARIES), { recursive: true });
  // As an ES module, that driver finds its binaries by `import.meta`, which a bundle does not have.
  const entryOf = (name) => (name.endsWith('/sqlite') ? createRequire(import.meta.url).resolve(name) : name);
  return Promise.all(DRIVERS.map((name) => bundle(entryOf(name), driverBundle(name), { sourcemap: false })));
}

const BUNDLES = {
  cli: bundleCli,
  server: () =>
    Promise.all([bundle('server/src/lsp/server.ts', 'server.js'), bundle('server/src/lsp/main.ts', 'server-main.js')]),
  worker: () => bundle('server/src/worker/main.ts', 'worker.js'),
  drivers: bundleDrivers,
  extension: () => bundle('client/src/extension.ts', 'extension.js'),
  pages: () => Promise.all(PAGES.map(bundlePage)),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BUNDLES);
const outcomes = await Promise.allSettled(names.map((name) => BUNDLES[name]()));
for (const { status, reason } of outcomes) {
  if (status === 'fulfilled') continue;
  process.exitCode = 1;
  // esbuild has printed its own errors.
  if (!reason.errors) console.error(reason);
}
if (process.argv.length === 2) writeNotices(inputs);
