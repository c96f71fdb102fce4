import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-languageserver/node';
import { expect, onTestFinished } from 'vitest';
import { CLI, makeProject } from './project';

export const eventually = (probe) => expect.poll(probe, { timeout: 60_000 });

/** An editor's side of `loadspec lsp --stdio`, in a new folder that holds these files. */
export async function startSession(files, initializationOptions = {}, settings = {}, nodeFlags = []) {
  const project = makeProject(files);
  const temporary = join(project.folder, '..', 'tmp');
  mkdirSync(temporary);
  const env = { ...process.env, TMPDIR: temporary, TEMP: temporary };
  const server = spawn(process.execPath, [...nodeFlags, CLI, 'lsp', '--stdio'], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  const connection = createMessageConnection(server.stdout, server.stdin);
  const notifications = [];
  connection.onNotification((method, params) => void notifications.push({ method, ...params }));
  connection.onRequest('workspace/configuration', () => [settings]);
  connection.listen();
  onTestFinished(async () => {
    if (!server.killed && server.exitCode === null) {
      await connection.sendRequest('shutdown');
      await connection.sendNotification('exit');
    }
    await exited;
    connection.dispose();
    project.remove();
  });
  const capabilities = {
    textDocument: { completion: { completionItem: { snippetSupport: true } } },
    workspace: { configuration: true },
  };
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: null,
    capabilities,
    initializationOptions,
  });
  await connection.sendNotification('initialized', {});

  const uriOf = (name) => pathToFileURL(join(project.folder, name)).href;
  const received = (method) => notifications.filter((each) => each.method === method);

  async function open(name) {
    const uri = uriOf(name);
    let version = 1;
    const text = readFileSync(join(project.folder, name), 'utf8');
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: 'loadspec', version, text },
    });
    return {
      uri,
      edit: (text) =>
        connection.sendNotification('textDocument/didChange', {
          textDocument: { uri, version: ++version },
          contentChanges: [{ text }],
        }),
      diagnostics: () =>
        received('textDocument/publishDiagnostics').findLast((each) => each.version === version)?.diagnostics,
      complete: async (line, character) =>
        (
          await connection.sendRequest('textDocument/completion', {
            textDocument: { uri },
            position: { line, character },
          })
        ).items,
      lenses: () => connection.sendRequest('textDocument/codeLens', { textDocument: { uri } }),
    };
  }
  return { project, temporary, server, connection, uriOf, received, open };
}
