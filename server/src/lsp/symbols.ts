import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { SymbolKind, type DocumentSymbol, type SymbolInformation } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { symbolsOf, type SpecSymbol } from '../ide/symbols';
import { parse } from '../syntax/parse';
import { rangeOf, type Workspace } from './workspace';

/** A search asks again at each letter, and a workspace may hold many data files. */
const LISTING_MILLISECONDS = 5_000;

const KINDS: Record<SpecSymbol['kind'], SymbolKind> = {
  connection: SymbolKind.Namespace,
  load: SymbolKind.Class,
  link: SymbolKind.Interface,
  column: SymbolKind.Field,
  computed: SymbolKind.Constant,
  fix: SymbolKind.Property,
  rule: SymbolKind.Event,
};

/** The outline of a spec, and the search through all specs of the workspace. */
export function serveSymbols(workspace: Workspace): void {
  const { connection, documents } = workspace;
  let listing: { uris: Promise<string[]>; at: number } | undefined;

  connection.onDocumentSymbol(({ textDocument }) => {
    const document = documents.get(textDocument.uri);
    return document ? outlineOf(document) : [];
  });

  connection.onWorkspaceSymbol(async ({ query }) => {
    if (!listing || Date.now() - listing.at > LISTING_MILLISECONDS)
      listing = { uris: specsOf(workspace), at: Date.now() };
    const found: SymbolInformation[] = [];
    const open = new Set(documents.keys().map((uri) => URI.parse(uri).toString()));
    for (const uri of [...documents.keys(), ...(await listing.uris).filter((each) => !open.has(each))]) {
      const document = await workspace.document(uri).catch(() => undefined);
      for (const load of document ? outlineOf(document) : []) {
        for (const symbol of [load, ...(load.children ?? [])].filter(({ name }) => hasLetters(name, query))) {
          const { name, kind, selectionRange: range } = symbol;
          found.push({ name, kind, location: { uri, range }, containerName: symbol === load ? undefined : load.name });
        }
      }
    }
    return found;
  });
}

function outlineOf(document: TextDocument): DocumentSymbol[] {
  const convert = (symbol: SpecSymbol): DocumentSymbol => ({
    name: symbol.name,
    detail: symbol.detail,
    kind: KINDS[symbol.kind],
    range: rangeOf(document, symbol),
    selectionRange: rangeOf(document, symbol.nameSpan),
    children: symbol.children.map(convert),
  });
  return symbolsOf(document.getText(), parse(document.getText())).map(convert);
}

/** In their order, with anything between them. The editor ranks what is found. */
function hasLetters(name: string, query: string): boolean {
  const lowered = name.toLowerCase();
  let from = 0;
  return [...query.toLowerCase()].every((letter) => (from = lowered.indexOf(letter, from) + 1) > 0);
}

async function specsOf({ connection }: Workspace): Promise<string[]> {
  // An editor that knows no folders refuses the request.
  const folders = await connection.workspace.getWorkspaceFolders().catch(() => null);
  const local = (folders ?? []).map(({ uri }) => URI.parse(uri)).filter(({ scheme }) => scheme === 'file');
  const paths = await Promise.all(local.map(({ fsPath }) => specsIn(fsPath)));
  return [...new Set(paths.flat())].map((path) => URI.file(path).toString());
}

async function specsIn(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory()) found.push(...(await specsIn(join(folder, entry.name))));
    else if (entry.name.endsWith('.load')) found.push(join(folder, entry.name));
  }
  return found;
}
