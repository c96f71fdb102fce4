import type { CodeLens, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { ConnectionTarget, LensCommand, LoadLocation, Target } from '../editor-protocol';
import { locate, outlineOf } from '../ide/outline';
import { parse } from '../syntax/parse';
import { rangeOf, type Workspace } from './workspace';

/** Where things are in a spec: its loads, their lenses, and the clause of a rule. */
export function serveNavigation(workspace: Workspace): void {
  workspace.answer('loadspec/loads', async ({ uri }) => loadsIn(await workspace.document(uri)));

  workspace.answer('loadspec/locate', async ({ uri, load, rule }) => {
    const document = await workspace.document(uri);
    const span = locate(parse(document.getText()), load, rule);
    return span ? rangeOf(document, span) : null;
  });

  workspace.connection.onCodeLens(({ textDocument }) => {
    const document = workspace.documents.get(textDocument.uri);
    return document && workspace.mayReadData(document) ? lensesOf(document) : [];
  });
}

function loadsIn(document: TextDocument): LoadLocation[] {
  return outlineOf(parse(document.getText())).map(({ name, header }) => ({ name, range: rangeOf(document, header) }));
}

function lensesOf(document: TextDocument): CodeLens[] {
  const { uri } = document;
  const tree = parse(document.getText());
  const ofConnections = tree.connections.flatMap((clause): CodeLens[] => {
    if (!clause.name || clause.broken) return [];
    const target: ConnectionTarget = { uri, connection: clause.name.text.toLowerCase() };
    return [lensAt(rangeOf(document, clause), 'Test Connection', 'loadspec.testConnection', target)];
  });
  const ofLoads = outlineOf(tree).flatMap(({ name, header }, index) => {
    const lens = lensAt.bind(null, rangeOf(document, header));
    return [
      lens('Run Load', 'loadspec.runLoad', { uri, load: name }),
      lens('Preview Trapped Rows', 'loadspec.preview', { uri, load: name }),
      lens('Review', 'loadspec.review', { uri, load: name }),
      lens('Profile Source', 'loadspec.profile', { uri, load: name }),
      ...(index === 0 ? [lens('Run All', 'loadspec.runAll', { uri })] : []),
    ];
  });
  return [...ofConnections, ...ofLoads];
}

function lensAt(range: Range, title: string, command: LensCommand, target: Target): CodeLens {
  return { range, command: { title, command, arguments: [target] } };
}
