import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMessageConnection } from 'vscode-languageserver/node';
import { root } from '../scripts/project.mjs';

/** Gives `work` a language server and an empty folder. */
export async function withServer(work) {
  const folder = mkdtempSync(join(tmpdir(), 'loadspec-bench-'));
  const server = spawn(process.execPath, [join(root, 'dist/server-main.js')], { stdio: ['pipe', 'pipe', 'inherit'] });
  const connection = createMessageConnection(server.stdout, server.stdin);
  connection.listen();
  try {
    await connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities: {} });
    return await work(connection, folder);
  } finally {
    await connection.sendRequest('shutdown');
    await connection.sendNotification('exit');
    rmSync(folder, { recursive: true });
  }
}
