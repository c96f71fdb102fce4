import { Failure } from '../../failure';
import { MAX_DIGITS } from '../../sql/types';
import type { Condition, DatabaseContext, Fetched, RemoteColumn, RemoteRows } from './database';
import { type Dialect, extremeSql, repeatsSql, selectionSql } from './dialect';

/** A number with any scale, or with more digits than DuckDB has. */
export const LOOSE_DECIMAL = { type: `DECIMAL(${MAX_DIGITS},0)`, isLoose: true };

export function decimalType(precision: number, scale: number): { type: string; isLoose?: boolean } {
  const places = Math.max(scale, 0);
  // With no digit before the point, DuckDB would print 0.5 as `.5`.
  const digits = Math.max(precision - scale, 1) + places;
  return digits > MAX_DIGITS ? LOOSE_DECIMAL : { type: `DECIMAL(${digits},${places})` };
}

/** A table or a query, as a driver reaches it. */
export interface RowSource {
  from: string;
  columns: RemoteColumn[];
  dialect: Dialect;
  /** `rest` is what follows `select …`. `asCompared` asks for the dialect's `comparable`, where that is another value. */
  select(columns: RemoteColumn[], rest: string, asCompared?: boolean): Promise<Fetched>;
  /** Finds out what the dialect must know before it can compare a column. */
  examine?(column: RemoteColumn): Promise<void>;
}

export function remoteRows({ connection, session }: DatabaseContext, source: RowSource): RemoteRows {
  const { from, dialect } = source;
  const names = source.columns.map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined) {
    throw new Failure(
      `The query on the connection \`${connection.name}\` has two columns called \`${twice}\`. Give each a name of its own with \`as\`.`,
    );
  }
  const examine = async (condition: Condition | undefined): Promise<void> => {
    if (condition && 'column' in condition) await source.examine?.(condition.column);
    if (condition && 'of' in condition) for (const part of condition.of) await examine(part);
  };
  return {
    columns: source.columns.map(({ name, type }) => ({ name, type })),
    async fetch({ columns, ...selection }) {
      await examine(selection.where);
      return source.select(columns, selectionSql(dialect, from, selection));
    },
    async extreme(end, column, where) {
      await examine({ kind: 'all', of: [{ kind: 'empty', column }, ...(where ? [where] : [])] });
      const fetched = await source.select([column], extremeSql(dialect, from, end, column, where), true);
      const [row] = await session.rows<{ value: string }>(
        `select ${fetched.fields[0]?.sql}::varchar as value from ${fetched.from}`,
      );
      await fetched.release();
      return row?.value;
    },
    async repeats(columns) {
      const fetched = await source.select([], `from (${repeatsSql(dialect, from, columns)}) as repeated`);
      await fetched.release();
      return fetched.rows > 0;
    },
  };
}

/** Finds a driver's own description of a column. */
export function byName<Column extends RemoteColumn>(columns: Column[]): (column: RemoteColumn) => Column {
  const named = new Map(columns.map((column) => [column.name, column]));
  return ({ name }) => named.get(name) as Column;
}

/** Gathers the rows of a catalog, one for each column, into tables. */
export function groupedByTable<Row extends { schema: string; table: string }>(rows: Row[]): [Row, ...Row[]][] {
  const tables = new Map<string, [Row, ...Row[]]>();
  for (const row of rows) {
    const key = `${row.schema}\0${row.table}`;
    if (!tables.get(key)?.push(row)) tables.set(key, [row]);
  }
  return [...tables.values()];
}
