import * as vscode from 'vscode';
import type { ConnectionTarget } from '../../server/src/editor-protocol';
import { cancellably } from './progress';
import type { Server } from './server';
import { chooseSpec, fileNameOf, type TargetArgument } from './targets';
import { withoutLinks } from './wording';

/** Tests the connection that was named, or is the spec's only one; otherwise the user picks. */
export async function testConnection(server: Server, argument?: TargetArgument | ConnectionTarget): Promise<void> {
  const tell = (message: string): void => void vscode.window.showInformationMessage(withoutLinks(message));
  const spec = await chooseSpec(argument);
  if (!spec) return;
  const named = argument && 'connection' in argument ? argument.connection : undefined;
  const names = named === undefined ? await server.request('loadspec/connections', spec) : [named];
  if (names.length === 0) return tell(`${fileNameOf(spec.uri)} has no connection yet.`);
  const connection =
    names.length > 1 ? await vscode.window.showQuickPick(names, { placeHolder: 'Choose a connection' }) : names[0];
  if (connection === undefined) return;
  const reached = await cancellably(`Connecting to ${connection}`, (cancellation) =>
    server.request('loadspec/testConnection', { uri: spec.uri, connection }, cancellation),
  );
  if (reached) tell(`Connected to ${connection}: ${reached.summary}.`);
}
