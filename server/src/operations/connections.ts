import path from 'node:path';
import { compile } from '../analysis/compile';
import { lowerConnection } from '../analysis/connections';
import { readTables } from '../explore/catalog';
import { Refusal } from '../failure';
import type { Catalog } from '../protocol';
import { Place } from '../sources/place';
import { describeDiagnostic, type SpecFile } from './spec';

/** Connects, and lists the tables. The rest of the spec may have mistakes. */
export async function fetchCatalog(file: SpecFile, name: string): Promise<Catalog> {
  const { tree, diagnostics } = compile(file.text);
  const clause = tree.connections.find((each) => each.name?.text.toLowerCase() === name);
  if (!clause) throw new Refusal(`The spec has no connection \`${name}\`.`);
  const mistake = diagnostics.find(
    ({ severity, start }) => severity === 'error' && clause.start <= start && start < clause.end,
  );
  if (mistake) throw new Refusal(describeDiagnostic(file, mistake));
  return readTables(lowerConnection(clause), new Place(path.dirname(file.path)));
}
