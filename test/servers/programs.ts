import { type ChildProcess, spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';

export const PASSWORD = 'hunter2-s3cret';

export interface TestDatabase {
  url: string;
  /** Runs statements as the administrator, and gives the last one's rows as lists of texts and nulls. */
  sql(text: string): Promise<(string | null)[][]>;
}

export interface TestServer {
  newDatabase(): Promise<TestDatabase>;
  stop(): Promise<void>;
}

/** The files that let a server offer TLS. */
export interface Certificate {
  cert: string;
  key: string;
}

/** `sql` runs a text in a named database, and `first` is one that is there from the start. */
export function databaseMaker(first: string, urlOf: (name) => string, sql): TestServer['newDatabase'] {
  let databases = 0;
  return async () => {
    const name = `db${++databases}`;
    await sql(first, `create database ${name}`);
    return { url: urlOf(name), sql: (text) => sql(name, text) };
  };
}

export function findProgram(name: string, usualFolders: string[] = []): string {
  const own = process.env.LOADSPEC_SERVERS ? [path.join(process.env.LOADSPEC_SERVERS, 'bin')] : [];
  const folders = [...own, ...(process.env.PATH ?? '').split(path.delimiter), ...usualFolders];
  const found = folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
  if (!found) throw new Error(`These tests need \`${name}\`, on PATH or in LOADSPEC_SERVERS/bin. See .ci/run.`);
  return found;
}

export function runProgram(program: string, args: string[], options: SpawnOptions = {}): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { ...options, encoding: 'utf8' });
  if (status !== 0) throw error ?? new Error(`${program} failed: ${stdout}${stderr}`);
  return stdout;
}

export async function freePort(): Promise<number> {
  const listener = net.createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as net.AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

export function serverFolder(): string {
  return fs.mkdtempSync(path.join(os.tmpdir(), 'loadspec-server-'));
}

/** Starts a server and waits until `probe` succeeds. Gives what ends it by `signal` and removes its folder. */
export async function startServer(
  [program, ...args]: string[],
  options: SpawnOptions & { cwd: string },
  signal: NodeJS.Signals,
  probe: () => Promise<unknown>,
): Promise<() => Promise<void>> {
  const logFile = path.join(options.cwd, 'log');
  const log = fs.openSync(logFile, 'w');
  const server: ChildProcess = spawn(program!, args, { ...options, stdio: ['ignore', log, log] });
  fs.closeSync(log);
  const ended = once(server, 'exit');
  const kill = () => server.kill(signal);
  process.once('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await ended;
    fs.rmSync(options.cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  for (const deadline = Date.now() + 120_000; ; await setTimeout(100)) {
    try {
      await probe();
      return stop;
    } catch (cause) {
      if (server.exitCode === null && Date.now() < deadline) continue;
      const said = fs.readFileSync(logFile, 'utf8');
      await stop();
      throw new Error(`${program} did not start:\n${said}`, { cause });
    }
  }
}
