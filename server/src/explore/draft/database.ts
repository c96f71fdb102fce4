import fs from 'node:fs';
import path from 'node:path';
import { SCHEMES, variableFor } from '../../analysis/connections';
import { columnName } from '../../analysis/names';
import type { Connection } from '../../analysis/plan';
import { Failure, Refusal } from '../../failure';
import type { CatalogTable, Draft } from '../../protocol';
import type { Place } from '../../sources/place';
import { listOfWords } from '../../syntax/keywords';
import { hasPassword, schemeOf } from '../../syntax/secrets';
import { spelled } from '../../syntax/spelling';
import { readTables } from '../catalog';
import { printSpec, quoted } from './print';
import { chooseTables, draftTables } from './tables';

/** How each kind of file starts. */
const MARKS = { sqlite: /^SQLite format 3\0/, duckdb: /^.{8}DUCK/s };
const MARK_BYTES = 16;

/** A spec with a load for each wanted table of a database, or for all. */
export async function draftDatabase(address: Connection['address'], wanted: string[], place: Place): Promise<Draft> {
  const connection = connectionAt(address, place);
  const { name, kind } = connection;
  const { tables } = await readTables(connection, place);
  const chosen = chooseTables(name, tables, wanted);
  const [nameable, others] = [chosen.filter(isNameable), chosen.filter((table) => !isNameable(table))];
  const loads = draftTables(name, nameable);
  if (loads.length === 0)
    throw new Failure(`The database has no table that can be read. A view is named with \`--table\`.`);

  const isSecret = 'written' in address && hasPassword(address.written);
  const shown = isSecret ? { variable: variableFor(name) } : address;
  const notice = isSecret
    ? `The URL has a password, so it is not in the spec. Set ${variableFor(name)} to it, in the environment or in a \`.env\` file beside the spec.`
    : undefined;
  // A spec's own warehouse has the spec's name, which may well be the source's too.
  const own = kind === 'duckdb' ? `${name}_warehouse` : undefined;
  const head = [
    ...others.map(
      (table) =>
        `-- ${JSON.stringify(table.name.join('.'))} is left out: a name with a line break needs \`from … query\`.`,
    ),
    own && `warehouse '${own}.duckdb'`,
    isSecret && `-- Set ${variableFor(name)} to the URL, in the environment or in a .env file beside this spec.`,
    `connection ${spelled(name)} ${kind} ${'variable' in shown ? `env ${quoted(shown.variable)}` : quoted(shown.written)}`,
  ];
  return { name: own ?? name, text: printSpec(loads, `${head.filter(Boolean).join('\n')}\n\n`), notice };
}

function isNameable({ name }: CatalogTable): boolean {
  return !/[\r\n]/.test(name.join());
}

/** By its first bytes, since `.db` may be either. */
export function kindOfFile(absolute: string): keyof typeof MARKS | undefined {
  const start = Buffer.alloc(MARK_BYTES);
  const descriptor = fs.openSync(absolute, 'r');
  try {
    fs.readSync(descriptor, start);
  } finally {
    fs.closeSync(descriptor);
  }
  return (['sqlite', 'duckdb'] as const).find((kind) => MARKS[kind].test(start.toString('latin1')));
}

/** No message here repeats the value, which may hold a secret. */
function connectionAt(address: Connection['address'], place: Place): Connection {
  const value = 'written' in address ? address.written : place.lookUp(address.variable);
  const subject = 'written' in address ? 'That URL' : `The variable ${address.variable}`;
  if (value === undefined)
    throw new Refusal(`${subject} is not set. Set it in the environment, or in a \`.env\` file beside the spec.`);
  const scheme = schemeOf(value);
  const server = (['postgres', 'mysql', 'redshift'] as const).find((kind) => SCHEMES[kind].includes(scheme ?? ''));
  if (server) return { name: nameFrom(/:\/\/[^/?]*\/([^?#@]*)(?:\?[^@]*)?$/.exec(value)?.[1]), kind: server, address };

  const file = path.resolve(place.folder, value);
  const kind = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? kindOfFile(file) : undefined;
  if (kind) return { name: nameFrom(path.parse(file).name), kind, address };
  const starts = listOfWords(['postgres://', 'mysql://', 'redshift://']);
  throw new Refusal(
    scheme === 's3'
      ? 'A spec is drafted from local files. Draft it from a copy of one, then put the `s3://` path in its `from`.'
      : `${subject} leads to no database. Give a URL that starts with ${starts}, or the path of a SQLite or DuckDB file.`,
  );
}

function nameFrom(text = ''): string {
  const name = columnName(text);
  return /^\p{L}/u.test(name) ? name : 'db';
}
