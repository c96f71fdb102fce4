import { didYouMean } from '../../analysis/nearest';
import { Failure } from '../../failure';
import { allOf, anyOf } from '../../sql/compose';
import { code } from '../../words';
import type { Condition, RemoteColumn, RemoteRows, Selection } from './database';

/** How one kind of database spells what is asked of it. */
export interface Dialect {
  name(name: string): string;
  /** A column's value for comparing and ordering. It is NULL where the column is `empty`. */
  comparable(column: RemoteColumn): string;
  /** A text that DuckDB printed, in the terms of `comparable`. */
  value(column: RemoteColumn, text: string): string;
  /** Where the plain forms would be wrong, or slow. */
  empty?(column: RemoteColumn): string;
  among?(columns: RemoteColumn[], rows: string[][]): string;
}

export function conditionSql(dialect: Dialect, condition: Condition | undefined): string {
  if (!condition) return 'true';
  switch (condition.kind) {
    case 'any':
    case 'all':
      return (condition.kind === 'any' ? anyOf : allOf)(condition.of.map((part) => conditionSql(dialect, part)));
    case 'empty':
      return dialect.empty?.(condition.column) ?? `${dialect.comparable(condition.column)} is null`;
    case 'among': {
      const { columns, rows } = condition;
      if (rows.length === 0) return 'false';
      const tuple = (row: string[]): string => columns.map((column, at) => dialect.value(column, row[at] ?? '')).join();
      const compared = columns.map((column) => dialect.comparable(column)).join();
      return dialect.among?.(columns, rows) ?? `(${compared}) in (${rows.map((row) => `(${tuple(row)})`).join()})`;
    }
    default: {
      const { column, kind, value } = condition;
      const comparison = `${dialect.comparable(column)} ${kind} ${dialect.value(column, value)}`;
      return dialect.empty ? `(${comparison} and not ${dialect.empty(column)})` : comparison;
    }
  }
}

/** What follows `select …`. `from` is the table or the query. */
export function selectionSql(dialect: Dialect, from: string, { where, limit }: Omit<Selection, 'columns'>): string {
  return `from ${from} where ${conditionSql(dialect, where)}${limit === undefined ? '' : ` limit ${limit}`}`;
}

/** What follows `select …`, for the row that has a column's `extreme`. */
export function extremeSql(
  dialect: Dialect,
  from: string,
  ...[end, column, where]: Parameters<RemoteRows['extreme']>
): string {
  const isEmpty = conditionSql(dialect, { kind: 'empty', column });
  const order = `${dialect.comparable(column)} ${end === 'lowest' ? 'asc' : 'desc'}`;
  return `from ${from} where ${conditionSql(dialect, where)} and not (${isEmpty}) order by ${order} limit 1`;
}

/** A query with a row if the columns repeat. */
export function repeatsSql(dialect: Dialect, from: string, columns: RemoteColumn[]): string {
  return `select 1 from ${from} group by ${columns.map(({ name }) => dialect.name(name)).join()} having count(*) > 1 limit 1`;
}

/** The table that a spec means. `known` has full names; a name with no schema is looked for in `usual`, in turn. */
export function findTable(connection: string, written: string[], known: string[][], usual: string[]): string[] {
  const wanted = written.length > 1 || usual.length === 0 ? [written] : usual.map((schema) => [schema, ...written]);
  const text = (name: string[]): string => name.join('\0');
  for (const name of wanted) {
    const exact = known.filter((other) => text(other) === text(name));
    const [found, ...others] =
      exact.length > 0 ? exact : known.filter((other) => text(other).toLowerCase() === text(name).toLowerCase());
    if (found && others.length === 0) return found;
  }
  const names = known.map((name) => name.slice(-written.length).join('.'));
  throw new Failure(
    `The connection \`${connection}\` has no table \`${written.join('.')}\` that it may read.${didYouMean(written.join('.'), names)}`,
  );
}

/** An `among` that takes each column by itself. It picks more, but every server looks it up quickly. */
export function amongEach(
  dialect: Dialect,
  columns: RemoteColumn[],
  rows: string[][],
  canCompare: (column: RemoteColumn) => boolean,
): string {
  const lists = columns.map((column, at) => {
    if (!canCompare(column)) return 'true';
    const values = new Set(rows.map((row) => dialect.value(column, row[at] ?? '')));
    return `${dialect.comparable(column)} in (${[...values].join()})`;
  });
  return allOf(lists);
}

/** Of a blob as DuckDB prints it. */
export function bytesOf(text: string): Buffer {
  return Buffer.from(
    text.replace(/\\x(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
    'latin1',
  );
}

/** A date or a time in UTC as DuckDB prints it, for a database whose years run from 1 to 9999. */
export function withinYears(text: string): string {
  if (/^-infinity|\(BC\)/.test(text)) return '0001-01-01';
  return /^(infinity|\d{5})/.test(text) ? '9999-12-31 23:59:59.999999' : text.replace(/\+00$/, '');
}

/**
 * A query as a table to select from, which is what keeps it to one `select`. `quoted` matches the dialect's strings and
 * names, and `comment` its comments.
 */
export function queryAsTable(connection: string, query: string, quoted: RegExp, comment: RegExp): string {
  const pieces = new RegExp(`${quoted.source}|(?<comment>${comment.source})`, 'gs');
  let bare = query;
  for (const { 0: piece, index, groups } of query.matchAll(pieces))
    bare = bare.slice(0, index) + (groups?.comment ? ' ' : '_').repeat(piece.length) + bare.slice(index + piece.length);
  const end = bare.search(/;[\s;]*$|$/);
  if (bare.slice(0, end).includes(';') || !/^[\s(]*(select|with|values|table)\b/i.test(bare))
    throw new Failure(
      `The query on the connection ${code(connection)} must be one \`select\`, and can change nothing.`,
    );
  return `(${query.slice(0, end)}\n)`;
}
