import type { Connection } from '../analysis/plan';
import { ownNames } from '../pipeline/columns/binding';
import type { Catalog, CatalogTable } from '../protocol';
import { connect } from '../sources/databases/connect';
import type { RemoteTable } from '../sources/databases/database';
import type { Place } from '../sources/place';
import { typeAsWritten } from '../sql/types';
import { withSession } from '../warehouse/engine';

/** A database's tables, in the terms of a spec. */
export async function readTables(connection: Connection, place: Place): Promise<Catalog> {
  const address = place.addressOf(connection);
  return withSession(async (session, scratch) => {
    const database = await connect({ connection, address, session, scratch });
    try {
      const tables = (await database.tables()).map(tableOf);
      return { product: database.product, fetchedAt: new Date().toISOString(), tables };
    } finally {
      await database.close();
    }
  });
}

function tableOf({ name, isView, columns: remote, primaryKey }: RemoteTable): CatalogTable {
  const names = ownNames(remote.map((column) => column.name));
  const columns = remote.map(({ name: header, type }, index) => ({
    name: names[index] ?? header,
    header,
    type: type && typeAsWritten(type),
  }));
  const nameOf = (part: string): string => columns.find(({ header }) => header === part)?.name ?? part;
  return { name, isView, columns, primaryKey: primaryKey.map(nameOf) };
}
