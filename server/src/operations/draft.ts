import fs from 'node:fs';
import { draftDatabase, kindOfFile } from '../explore/draft/database';
import { draftLoads } from '../explore/draft/loads';
import { printSpec } from '../explore/draft/print';
import { Refusal } from '../failure';
import type { Draft, DraftRequest } from '../protocol';
import { Place } from '../sources/place';

const ONE_DATABASE = 'A spec is drafted from files or from one database. Draft each by itself, and join the specs.';

/** A spec with a load for each kind of file and its siblings, each sheet of a workbook, or each table of a database. */
export async function draftSpec({ files, database, tables = [], folder }: DraftRequest): Promise<Draft> {
  const place = new Place(folder);
  if (database && files.length > 0) throw new Refusal(ONE_DATABASE);
  if (database) return draftDatabase(database, tables, place);
  const lacking = files.find((file) => !fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  if (lacking !== undefined) {
    const name = place.relative(lacking);
    throw new Refusal(
      fs.existsSync(lacking)
        ? `${name} is a folder. Name one or more of the files in it.`
        : `There is no file at ${name}.`,
    );
  }
  const databaseFile = files.find(kindOfFile);
  if (databaseFile !== undefined) {
    if (new Set(files).size > 1) throw new Refusal(ONE_DATABASE);
    return draftDatabase({ written: place.relative(databaseFile).replace(/^\$/, './$') }, tables, place);
  }
  if (tables.length > 0) throw new Refusal('`--table` chooses among the tables of a database, and these are files.');
  const loads = await draftLoads([...new Set(files)], place);
  return { name: loads[0]?.name ?? 'load', text: printSpec(loads) };
}
