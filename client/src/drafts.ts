import { existsSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import * as vscode from 'vscode';
import type { Draft } from '../../server/src/protocol';
import { cancellably } from './progress';
import type { Server } from './server';

const DATA_FILES = ['csv', 'tsv', 'psv', 'txt', 'json', 'jsonl', 'ndjson', 'parquet', 'xlsx', 'gz'];
const DATABASE_FILES = ['sqlite', 'sqlite3', 'db', 'duckdb'];

/** The explorer gives the file that was clicked and all that are selected; the palette gives nothing. */
export async function newSpecFromFiles(server: Server, clicked?: unknown, selected?: unknown): Promise<void> {
  const given = [Array.isArray(selected) ? selected : clicked].flat().filter((each) => each instanceof vscode.Uri);
  const uris = given.length > 0 ? given : await chooseFiles();
  const [first] = uris;
  if (!first) return;
  const files = uris.map(({ fsPath }) => fsPath);
  const folder = await projectFolderOf(first);
  const subject = files.length > 1 ? `${files.length} files` : basename(first.fsPath);
  const draft = await cancellably(`Drafting a spec from ${subject}`, (cancellation) =>
    server.request('loadspec/draft', { files, folder }, cancellation),
  );
  if (draft) await vscode.window.showTextDocument(vscode.Uri.file(await saveAsNew(folder, draft)), { preview: false });
}

async function chooseFiles(): Promise<vscode.Uri[]> {
  const filters = { 'Data and databases': [...DATA_FILES, ...DATABASE_FILES], 'All files': ['*'] };
  const options = { title: 'New Load Spec from File', openLabel: 'Draft Spec', canSelectMany: true, filters };
  return (await vscode.window.showOpenDialog(options)) ?? [];
}

/** The nearest folder above the data that has a spec, or else the workspace's. Outside a workspace, the data's own. */
async function projectFolderOf(file: vscode.Uri): Promise<string> {
  const root = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath;
  let folder = dirname(file.fsPath);
  if (root === undefined) return folder;
  while (relative(root, folder) !== '' && folder !== dirname(folder)) {
    if ((await readdir(folder)).some((name) => name.endsWith('.load'))) return folder;
    folder = dirname(folder);
  }
  return root;
}

async function saveAsNew(folder: string, { name, text }: Draft): Promise<string> {
  for (let copy = 1; ; copy++) {
    const stem = join(folder, copy === 1 ? name : `${name}_${copy}`);
    // A spec takes the warehouse of its own name, and that one is somebody else's.
    if (existsSync(`${stem}.duckdb`)) continue;
    try {
      await writeFile(`${stem}.load`, text, { flag: 'wx' });
      return `${stem}.load`;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
