import { readdir } from 'node:fs/promises';
import { CompletionItemKind, InsertTextFormat, MarkupKind, type CompletionItem } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { complete, type Completion, type Completions } from '../ide/completion';
import { completeText, type TextCompletions } from '../ide/text-completion';
import { Spec } from '../operations/spec';
import type { Editing } from './editing';
import { rangeOf, type Workspace } from './workspace';

const KINDS: Record<Completion['kind'], CompletionItemKind> = {
  column: CompletionItemKind.Field,
  table: CompletionItemKind.Struct,
  keyword: CompletionItemKind.Keyword,
  type: CompletionItemKind.TypeParameter,
  qualifier: CompletionItemKind.Module,
  function: CompletionItemKind.Function,
  value: CompletionItemKind.Value,
  file: CompletionItemKind.File,
  folder: CompletionItemKind.Folder,
  snippet: CompletionItemKind.Snippet,
};

const FILES_WANTED = {
  data: /(?<!\.(load|duckdb|wal))$/i,
  warehouse: /\.(duckdb|db)$/i,
  database: /\.(duckdb|ddb|db3?|sqlite3?)$/i,
  folder: undefined,
};
const HIDDEN = /^(\.|~\$)/;

export function serveCompletion(workspace: Workspace, editing: Editing): void {
  workspace.connection.onCompletion(async ({ textDocument, position, context }) => {
    const document = workspace.documents.get(textDocument.uri);
    if (!document) return undefined;
    const [text, offset] = [document.getText(), document.offsetAt(position)];
    const { schemas, samples, catalogs } = editing.latest(document) ?? {};
    const inText = completeText(text, offset, schemas, samples);
    // Outside a text, these close one or divide.
    if (!inText && ["'", '/'].includes(context?.triggerCharacter ?? '')) return undefined;
    const completions = inText
      ? { replace: inText.replace, items: await itemsInText(document, inText) }
      : complete(text, offset, schemas, samples, catalogs);
    return {
      // Where headers are still being read, the next letter asks again.
      isIncomplete: workspace.mayReadData(document) && !schemas?.size,
      items: itemsOf(document, completions, workspace.takesSnippets),
    };
  });

  async function itemsInText(document: TextDocument, found: TextCompletions): Promise<Completion[]> {
    if (found.kind === 'items') return found.items;
    if (!workspace.mayReadData(document)) return [];
    const item = (kind: Completion['kind'], label: string): Completion => ({
      kind,
      label,
      insert: label.replaceAll("'", "''"),
    });
    if (found.kind === 'sheet')
      return (await editing.schemas.sheetsOf(document, found.source)).map((name) => item('value', name));
    try {
      const { place } = new Spec({ ...workspace.specFile(document), text: '' });
      const entries = await readdir(place.resolve(found.folder.replaceAll("''", "'")), { withFileTypes: true });
      return entries
        .filter(
          (entry) => !HIDDEN.test(entry.name) && (entry.isDirectory() || FILES_WANTED[found.wanted]?.test(entry.name)),
        )
        .map((entry) => (entry.isDirectory() ? item('folder', `${entry.name}/`) : item('file', entry.name)));
    } catch {
      // A half-written path often leads nowhere.
      return [];
    }
  }
}

function itemsOf(document: TextDocument, { replace, items }: Completions, takesSnippets: boolean): CompletionItem[] {
  const range = rangeOf(document, replace);
  // An editor matches what it offers against what is typed, which may start with a quote.
  const quote = document.getText(range).startsWith('"') ? '"' : '';
  return items
    .filter(({ kind }) => takesSnippets || kind !== 'snippet')
    .map(({ kind, label, detail, documentation, snippet, insert }, rank) => ({
      label,
      kind: KINDS[kind],
      labelDetails: kind === 'function' ? { detail } : { description: detail },
      documentation: documentation ? { kind: MarkupKind.Markdown, value: documentation } : undefined,
      sortText: String(rank).padStart(5, '0'),
      filterText: quote ? quote + label + quote : undefined,
      textEdit: { range, newText: insert ?? (takesSnippets || !snippet?.includes('$') ? (snippet ?? label) : label) },
      insertTextFormat: takesSnippets && snippet ? InsertTextFormat.Snippet : undefined,
    }));
}
