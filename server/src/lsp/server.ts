import {
  CodeActionKind,
  CodeLensRefreshRequest,
  createConnection,
  DidChangeWatchedFilesNotification,
  TextDocumentSyncKind,
  type ClientCapabilities,
} from 'vscode-languageserver/node';
import type { InitializationOptions } from '../editor-protocol';
import { serveAssistance } from './assistance';
import { serveCompletion } from './completion';
import { serveConnections } from './connections';
import { Editing } from './editing';
import { LANGUAGE_CAPABILITIES, serveLanguage } from './language';
import { serveNavigation } from './navigation';
import { Previews } from './previews';
import { Reader } from './reader';
import { serveResults } from './results';
import { serveReview } from './review';
import { serveRuns } from './runs';
import { Workspace } from './workspace';

/** Speaks LSP on standard input and output, and ends the process when the editor says so or goes away. */
export function startLanguageServer(): void {
  const connection = createConnection(process.stdin, process.stdout);
  const workspace = new Workspace(connection);
  const editing = new Editing(workspace);
  const reader = new Reader(workspace);
  const previews = new Previews();
  const features = { showsPreviews: false };
  serveCompletion(workspace, editing);
  serveAssistance(workspace, editing, reader, features);
  serveLanguage(workspace);
  serveNavigation(workspace);
  serveConnections(workspace, editing.catalogs, () => editing.checkAll());
  serveRuns(workspace, previews);
  serveResults(workspace, reader);
  serveReview(workspace, reader, previews);
  let client: ClientCapabilities = {};

  connection.onInitialize(({ capabilities, initializationOptions }) => {
    const { trusted = true, lenses = false, storage } = (initializationOptions ?? {}) as InitializationOptions;
    client = capabilities;
    workspace.trusted = trusted;
    features.showsPreviews = lenses;
    editing.catalogs.folder = storage;
    editing.refreshesHints = client.workspace?.inlayHint?.refreshSupport ?? false;
    workspace.takesSnippets = client.textDocument?.completion?.completionItem?.snippetSupport ?? false;
    return {
      serverInfo: { name: 'loadspec' },
      capabilities: {
        ...LANGUAGE_CAPABILITIES,
        textDocumentSync: TextDocumentSyncKind.Incremental,
        completionProvider: { triggerCharacters: ['.', "'", '/'] },
        hoverProvider: true,
        inlayHintProvider: true,
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite] },
        codeLensProvider: lenses ? {} : undefined,
      },
    };
  });

  connection.onInitialized(() => {
    workspace.settings.follow(connection, client, () => editing.checkAll());
    if (!client.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
    // A source may have any name. The editor watches its workspace anyway; this only has it tell us.
    void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] });
  });

  workspace.answer('loadspec/trust', async () => {
    workspace.trusted = true;
    editing.checkAll();
    if (client.workspace?.codeLens?.refreshSupport) await connection.sendRequest(CodeLensRefreshRequest.type);
    return null;
  });

  connection.onShutdown(() => workspace.dismissWorkers());
  workspace.documents.listen(connection);
  connection.listen();
}
