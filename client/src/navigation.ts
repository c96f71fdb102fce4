import { existsSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import type { Range } from 'vscode-languageclient';
import type { TrappedRow } from '../../server/src/protocol';
import type { Server } from './server';
import { withoutLinks } from './wording';

/** The commands behind a click in the view. */
export function registerNavigation(server: Server): vscode.Disposable[] {
  return [
    vscode.commands.registerCommand('loadspec.openClause', async (uri: string, load: string, rule?: string) => {
      const range = await server.request('loadspec/locate', { uri, load, rule });
      await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
        selection: range ? rangeFrom(range) : undefined,
        preserveFocus: true,
      });
    }),
    vscode.commands.registerCommand('loadspec.openRow', (row: Pick<TrappedRow, 'file' | 'line'>) => openRow(row)),
  ];
}

export function rangeFrom({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export async function openRow(
  { file, line }: Pick<TrappedRow, 'file' | 'line'>,
  options: vscode.TextDocumentShowOptions = { preserveFocus: true },
): Promise<void> {
  const tell = (message: string): void => void vscode.window.showInformationMessage(withoutLinks(message));
  if (!existsSync(file)) {
    const origin = isAbsolute(file) ? `${basename(file)}: a table, or a file that is no longer there` : file;
    return tell(`The row came from ${origin}. It keeps its values as they came.`);
  }
  if (/\.(parquet|xlsx|gz)$/i.test(file))
    return tell(`${basename(file)} is not a text file.${line === null ? '' : ` The row is its row ${line}.`}`);
  const index = (line ?? 1) - 1;
  const selection = new vscode.Range(index, 0, index, line === null ? 0 : Number.MAX_SAFE_INTEGER);
  // Unlike `showTextDocument`, this also opens files that are too large for extensions to see.
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), { ...options, selection });
}
