import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { lower } from '../analysis/compile';
import type { Connection } from '../analysis/plan';
import { messageOf } from '../failure';
import type { Catalogs } from '../ide/catalogs';
import { summaryOf } from '../ide/remote-hover';
import type { Catalog } from '../protocol';
import { performAlone } from './runs';
import type { Workspace } from './workspace';

/** The tables of each connection, as of its latest test. Nothing here reaches a database. */
export class CatalogCache {
  /** Without one, they last as long as this process. */
  folder: string | undefined;
  private readonly known = new Map<string, Catalog | undefined>();

  constructor(private readonly workspace: Workspace) {}

  of(document: TextDocument, connections: Connection[]): Catalogs {
    const catalogs = new Map<string, Catalog>();
    for (const connection of this.workspace.mayReadData(document) ? connections : []) {
      const name = fileNameOf(document, connection);
      if (!this.known.has(name)) this.known.set(name, this.read(name));
      const catalog = this.known.get(name);
      if (catalog) catalogs.set(connection.name, catalog);
    }
    return catalogs;
  }

  keep(document: TextDocument, connection: Connection, catalog: Catalog): void {
    const name = fileNameOf(document, connection);
    this.known.set(name, catalog);
    if (this.folder === undefined) return;
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(join(this.folder, name), JSON.stringify(catalog));
    } catch (error) {
      this.workspace.connection.console.warn(
        `The tables of \`${connection.name}\` were not saved. ${messageOf(error)}`,
      );
    }
  }

  private read(name: string): Catalog | undefined {
    if (this.folder === undefined) return undefined;
    try {
      return JSON.parse(readFileSync(join(this.folder, name), 'utf8')) as Catalog;
    } catch {
      // It was never tested, or another window is writing it.
      return undefined;
    }
  }
}

/** By the address as the spec writes it, which holds no secret. Paths and `.env` go by the spec's folder. */
function fileNameOf({ uri }: TextDocument, { kind, address }: Connection): string {
  const identity = JSON.stringify([posix.dirname(uri), kind, address]);
  return `tables-${createHash('sha256').update(identity).digest('hex')}.json`;
}

export function serveConnections(workspace: Workspace, cache: CatalogCache, onFetched: () => void): void {
  workspace.answer('loadspec/connections', async ({ uri }) => {
    const { connections } = lower((await workspace.document(uri)).getText()).plan;
    return connections.map(({ name }) => name).filter(Boolean);
  });

  workspace.answer('loadspec/testConnection', async ({ uri, connection: name }, cancellation) => {
    const document = await workspace.document(uri);
    const spec = workspace.specFile(document);
    const catalog = await performAlone(workspace, { name: 'catalog', spec, argument: name }, cancellation);
    const connection = lower(spec.text).plan.connections.find((each) => each.name === name);
    if (connection) cache.keep(document, connection, catalog);
    onFetched();
    return { summary: summaryOf(catalog) };
  });
}
