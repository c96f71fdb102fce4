import type { LoadPlan } from '../../analysis/plan';
import { stampOf } from '../../sources/files';
import { oneOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { createBookkeeping, mainTable } from '../../warehouse/format';
import type { Scratch } from '../../warehouse/scratch';
import { Warehouse } from '../../warehouse/warehouse';
import { Shelf } from './shelf';

/** A linked table is needed whole. Copying a larger one would hold the warehouse for too long. */
const MOST_LINKED_ROWS = 500_000;

/** A private warehouse with copies of the tables that a load reads, so that typing leaves the real one alone. */
export interface StandIn {
  path?: string;
  tables: string[];
}

const standIns = new Shelf<StandIn>(8);

/** It lacks the tables that are not there or too large, and all of them while another program holds the warehouse. */
export async function standInFor(plan: LoadPlan, warehouse: string, size: number): Promise<StandIn> {
  const linked = plan.links.map(({ table }) => table);
  const source = plan.upstream?.kind === 'table' ? plan.upstream.table : undefined;
  const stamp = stampOf(warehouse);
  if (!stamp || (linked.length === 0 && !source)) return { tables: [] };
  const key = JSON.stringify([warehouse, stamp, stampOf(`${warehouse}.wal`), linked, source, size]);
  const copy = (scratch: Scratch): Promise<StandIn> =>
    Warehouse.use(warehouse, { mode: 'read', waitSeconds: 0 }, async ({ session, isSetUp }) => {
      const path = scratch.newPath('duckdb');
      const stored = await session.rows<{ name: string; rows: number }>(
        `select lower(table_name) as name, estimated_size as "rows" from duckdb_tables()
         where database_name = 'warehouse' and schema_name = 'main'`,
      );
      const wanted = stored.filter(({ name, rows }) =>
        linked.includes(name) ? rows <= MOST_LINKED_ROWS : name === source,
      );
      await session.run(`attach ${literal(path)} as stand_in; use stand_in`);
      await createBookkeeping(session);
      for (const { name, rows } of wanted) {
        const share = !linked.includes(name) && rows > size ? spreadSql(rows, size) : '';
        await session.run(`create table ${identifier(name)} as from ${mainTable(name)} ${share}`);
      }
      const tables = wanted.map(({ name }) => name);
      if (isSetUp && tables.length > 0)
        await session.run(
          `insert into _loadspec.states from warehouse._loadspec.states where ${oneOf('load', tables)}`,
        );
      await session.run('use warehouse; detach stand_in');
      return { path, tables };
    });
  return standIns.get(key, copy).catch(() => ({ tables: [] }));
}

/** Whole blocks of a large table, which DuckDB picks without reading the others. */
function spreadSql(rows: number, size: number): string {
  if (rows <= MOST_LINKED_ROWS) return `using sample reservoir(${size} rows) repeatable (1)`;
  const percent = Math.min(100, (100 * Math.max(size * 2, 50_000)) / rows).toFixed(6);
  return `tablesample system(${percent} percent) repeatable (1) using sample reservoir(${size} rows) repeatable (1)`;
}
