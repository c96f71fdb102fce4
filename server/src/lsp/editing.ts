import { isDeepStrictEqual } from 'node:util';
import { DiagnosticSeverity, type Diagnostic as LspDiagnostic } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { check, lower, type Diagnostic } from '../analysis/compile';
import { checkRemoteTables, schemasIn } from '../ide/catalogs';
import type { Knowledge } from '../ide/mentions';
import { checkSamples, type SampleDiagnostic } from '../ide/sample-checks';
import { harmless } from '../words';
import { CatalogCache } from './connections';
import { Sampler } from './sampler';
import { Schemas } from './schemas';
import { rangeOf, type Workspace } from './workspace';

/** Long enough for a completion that follows an edit to be answered first. */
const CHECK_DELAY_MILLISECONDS = 15;

export interface Checked extends Knowledge {
  version: number;
  /** Those that need no sample. */
  ofText: Diagnostic[];
  diagnostics: SampleDiagnostic[];
}

/** What follows typing: each document is checked against its own text, its sources' headers and samples of their rows. */
export class Editing {
  readonly schemas: Schemas;
  readonly catalogs: CatalogCache;
  /** Whether the editor can be told to ask for its inlay hints again. */
  refreshesHints = false;
  private readonly sampler: Sampler;
  private readonly checked = new Map<string, Checked>();
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(private readonly workspace: Workspace) {
    const { connection, documents } = workspace;
    this.schemas = new Schemas(workspace, (document) => this.takeIn(document));
    this.catalogs = new CatalogCache(workspace);
    this.sampler = new Sampler(workspace, (document) => this.takeIn(document));
    documents.onDidChangeContent(({ document }) => this.checkSoon(document));
    documents.onDidClose(({ document }) => this.forget(document.uri));
    connection.onDidChangeWatchedFiles(({ changes }) => {
      const uris = changes.map(({ uri }) => uri);
      this.schemas.filesChanged(uris);
      this.sampler.filesChanged(uris);
    });
  }

  checkAll(): void {
    for (const document of this.workspace.documents.all()) this.takeIn(document);
  }

  /** Of the document as it stands. */
  current(document: TextDocument): Checked {
    const checked = this.checked.get(document.uri);
    return checked?.version === document.version ? checked : this.check(document);
  }

  /** It may be an edit behind, and costs nothing. */
  latest(document: TextDocument): Checked | undefined {
    return this.checked.get(document.uri);
  }

  /** More is known of a document's data, though its text may be the same. */
  private takeIn({ uri }: TextDocument): void {
    const document = this.workspace.documents.get(uri);
    if (!document) return;
    this.check(document);
    if (this.refreshesHints) this.workspace.connection.languages.inlayHint.refresh().catch(() => undefined);
  }

  private checkSoon(document: TextDocument): void {
    clearTimeout(this.timers.get(document.uri));
    this.timers.set(
      document.uri,
      setTimeout(() => this.check(document), CHECK_DELAY_MILLISECONDS),
    );
  }

  private check(document: TextDocument): Checked {
    const { uri, version } = document;
    clearTimeout(this.timers.get(uri));
    const earlier = this.checked.get(uri);
    const spec = earlier?.version === version ? earlier.spec : lower(document.getText());
    const catalogs = this.catalogs.of(document, spec.plan.connections);
    const schemas = new Map([...this.schemas.of(document, spec.plan.loads), ...schemasIn(catalogs, spec.plan.loads)]);
    const isSame = earlier?.spec === spec && isDeepStrictEqual(earlier.schemas, schemas);
    const ofText = isSame ? earlier.ofText : check(spec, schemas);
    const samples = this.sampler.of(document, spec, schemas, ofText);
    const checked = {
      version,
      spec,
      schemas,
      samples,
      catalogs,
      ofText,
      diagnostics: [...ofText, ...checkRemoteTables(spec.tree, catalogs), ...checkSamples(spec, samples)],
    };
    this.checked.set(uri, checked);
    const diagnostics = checked.diagnostics.map((diagnostic) => published(document, diagnostic));
    void this.workspace.connection.sendDiagnostics({ uri, version, diagnostics });
    return checked;
  }

  private forget(uri: string): void {
    clearTimeout(this.timers.get(uri));
    this.timers.delete(uri);
    this.checked.delete(uri);
    this.schemas.forget(uri);
    this.sampler.forget(uri);
    void this.workspace.connection.sendDiagnostics({ uri, diagnostics: [] });
  }
}

export function published(document: TextDocument, diagnostic: Diagnostic): LspDiagnostic {
  return {
    range: rangeOf(document, diagnostic),
    severity: diagnostic.severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    code: diagnostic.code,
    source: 'loadspec',
    message: harmless(diagnostic.message),
  };
}
