import { existsSync } from 'node:fs';
import { LSPErrorCodes, ResponseError, type RenameParams, type WorkspaceEdit } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { lower } from '../analysis/compile';
import { messageOf } from '../failure';
import { Names } from '../ide/names';
import { rename, renameableAt } from '../ide/rename';
import { warehousePath } from '../operations/spec';
import type { SourceSchema } from '../protocol';
import { editsTo } from './edits';
import { rangeOf, type Workspace } from './workspace';

interface Facts {
  schemas?: Map<string, SourceSchema>;
  /** Absent where that cannot be told. */
  haveRun?: string[];
}

const AGREE = { title: 'Rename' };

export function serveRename(workspace: Workspace): void {
  const { connection, documents } = workspace;
  connection.onPrepareRename(({ textDocument, position }) => {
    const document = documents.get(textDocument.uri);
    if (!document) return null;
    try {
      const occurrence = renameableAt(new Names(lower(document.getText())), document.offsetAt(position));
      return { range: rangeOf(document, occurrence), placeholder: occurrence.entity.name };
    } catch (error) {
      return refusal(error);
    }
  });
  connection.onRenameRequest((params) => renameWithConsent(workspace, params).catch(refusal));
}

async function renameWithConsent(
  workspace: Workspace,
  { textDocument: { uri }, position, newName }: RenameParams,
): Promise<WorkspaceEdit | null> {
  const document = workspace.documents.get(uri);
  if (!document) return null;
  const { version } = document;
  const [spec, offset] = [lower(document.getText()), document.offsetAt(position)];
  const { entity } = renameableAt(new Names(spec), offset);
  const facts = ['link', 'connection'].includes(entity.kind)
    ? {}
    : await factsOf(workspace, document, entity.kind === 'column');
  const haveRun = new Set(facts.haveRun ?? spec.plan.loads.map(({ name }) => name));
  const { text, consequences } = rename(new Names(spec, facts.schemas), offset, newName, haveRun);

  if (consequences.length > 0) {
    const doubt = facts.haveRun ? [] : ['The warehouse was not read, so the load is taken to have run.'];
    const question = [`Rename \`${entity.name}\` to \`${newName}\`?`, ...doubt, ...consequences].join(' ');
    const answer = await workspace.connection.window.showWarningMessage(question, AGREE, { title: 'Cancel' });
    if (answer?.title !== AGREE.title) return { changes: {} };
  }
  if (document.version !== version) throw new Error('The spec has changed meanwhile. Rename again.');
  return { changes: { [uri]: editsTo(document, text) } };
}

/** A rename is rare and has to be right, so the headers and the warehouse are read afresh for it. */
async function factsOf(workspace: Workspace, document: TextDocument, needsHeaders: boolean): Promise<Facts> {
  if (!workspace.mayReadData(document)) return {};
  const spec = workspace.specFile(document);
  const worker = workspace.hireWorker();
  const facts: Facts = {};
  try {
    if (needsHeaders)
      facts.schemas = new Map(Object.entries(await worker.perform({ name: 'describe', spec, argument: null })));
    const loads = existsSync(warehousePath(spec))
      ? (await worker.perform({ name: 'results', spec, argument: null })).loads
      : [];
    facts.haveRun = loads.filter(({ runs }) => runs > 0).map(({ name }) => name);
  } catch (error) {
    workspace.connection.console.warn(messageOf(error));
  } finally {
    await workspace.dismissWorker(worker);
  }
  return facts;
}

function refusal(error: unknown): ResponseError {
  return new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
}
