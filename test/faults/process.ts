// The built command line as a process of its own, and what it leaves behind.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { CLI } from '../lsp/project';

/** Its temporary files go to `tmp` in the project. `through` is a command that starts it. */
export function start(project, args: string[], through: string[] = []) {
  const temporary = path.join(project.folder, 'tmp');
  fs.mkdirSync(temporary, { recursive: true });
  const env = { ...process.env, TMPDIR: temporary, TEMP: temporary, TMP: temporary };
  const [program, ...rest] = [...through, process.execPath, CLI, ...args];
  const child = spawn(program, rest, { cwd: project.folder, env });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return { child, ended: once(child, 'close').then(([status, signal]) => ({ status, signal, output })) };
}

/** For POSIX. A write past `ulimit -f` fails as one to a full disk does, and setting it needs no privileges. */
export function withRoom(kilobytes, project, args) {
  return start(project, args, ['sh', '-c', `ulimit -f ${kilobytes * 2} && exec "$@"`, 'sh']).ended;
}

/** Scratch folders, drafts and DuckDB's log. */
export function leftovers(project): string[] {
  return fs
    .readdirSync(project.folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /^tmp.|\.(tmp|wal)\b/.test(name));
}
