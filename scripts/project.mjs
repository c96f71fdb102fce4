import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

export function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), 'utf8'));
}

/** Runs a script with this Node, and ends this process too if it fails. */
export function node(args, cwd = root) {
  const { status, error } = spawnSync(process.execPath, args, { cwd, stdio: 'inherit' });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs the npm that started this script. Going through Node needs no shell, on Windows either. */
export function npm(args, cwd = root) {
  if (!process.env.npm_execpath) throw new Error('Start this script through npm, as in `npm test`.');
  node([process.env.npm_execpath, ...args], cwd);
}

/** The webviews, each a folder of client/pages. */
export const PAGES = ['grid', 'picture', 'profile', 'reconciliation'];

/** The large packages that only some specs need: those that reach databases and S3, and the one for old encodings. */
export const DRIVERS = [
  'iconv-lite',
  'pg',
  'pg-copy-streams',
  'mysql2',
  '@photostructure/sqlite',
  '@aws-sdk/client-s3',
];

export function driverBundle(name) {
  return `drivers/${name.replace(/^@.*\//, '')}.js`;
}

/** The SQLite driver's binaries, a folder for each platform. Its bundle looks for them one folder above itself. */
export const SQLITE_BINARIES = 'dist/prebuilds';
