import { columnName } from '../analysis/names';
import type { FileSource } from '../analysis/plan';
import { lookUp, oneOf } from '../sql/compose';
import { identifier, literal, literalList } from '../sql/quote';
import { fingerprint, tidy, trimmed } from '../sql/text';
import { TEXT } from '../sql/types';
import type { Field, Part, Scan } from './part';

/** A part with the column that each of its fields stands for; none for a field that is ignored. */
export interface BoundPart {
  part: Part;
  names: (string | undefined)[];
}

export interface RawColumn {
  /** The type that it comes in, where it is no text as people write it. */
  native?: string;
  /** The type that it keeps unless the spec says otherwise. */
  keeps?: string;
}

/** What the pipeline takes in, wherever it comes from. */
export interface RawRows {
  /**
   * A query with a `rawName` for each column, and `_file` (the delivery), `_line`, `_hash` (of the row's content), `_item`
   * (the review item that it comes from, if any), `_aside` (why it is no ordinary row) and `_text` (of a malformed line).
   */
  sql: string;
  columns: Map<string, RawColumn>;
  /** Whether texts still have their padding. Most typed values never need trimming. */
  isPadded: boolean;
  /** Whether some numbers were written by a program, which always uses a decimal point. */
  hasTypedNumbers: boolean;
  /** Whether only `_line` tells their order. */
  isUnordered?: boolean;
}

export type Aside = 'blank' | 'skipped' | 'malformed' | 'duplicate';

export function rawName(column: string): string {
  return identifier(`raw.${column}`);
}

/** A column's text as it came, trimmed where its source is. */
export function rawText(rows: Pick<RawRows, 'columns' | 'isPadded'>, column: string): string {
  const raw = rows.columns.get(column);
  if (!raw) return 'null::varchar';
  if (raw.native) return `${rawName(column)}::varchar`;
  return rows.isPadded ? tidy(rawName(column)) : rawName(column);
}

export interface RowOptions {
  source: FileSource;
  /** Whether the text of a malformed line may be kept: it may hold what is ignored. */
  keepsLines: boolean;
  isJson: (column: string) => boolean;
  untracked: string[];
}

export function rowsOf(parts: BoundPart[], { source, keepsLines, isJson, untracked }: RowOptions): RawRows {
  const columns = columnsOf(parts);
  const isPadded = source.nulls.length === 0 && parts.every(({ part }) => part.format === 'csv');
  const valueOf = (name: string, part: Part, field: Field | undefined): string => {
    const { native, keeps } = columns.get(name) ?? {};
    if (!field) return `null::${native ?? 'varchar'}`;
    if (field.native) return native ? field.sql : `${field.sql}::varchar`;
    if (field.asJson && (keeps === 'JSON' || isJson(name))) return field.asJson;
    const text = hasHeader(part) && !isPadded ? tidy(field.sql) : field.sql;
    return source.nulls.length > 0 ? `case when not ${oneOf(text, source.nulls)} then ${text} end` : text;
  };
  const selects = groupsOf(parts).map(({ bound: { part, names }, members }) => {
    const values = [...columns.keys()].map(
      (name) => `, ${valueOf(name, part, part.fields[names.indexOf(name)])} as ${rawName(name)}`,
    );
    const { content, salt } = contentOf(
      part,
      part.fields.filter((_, index) => names[index] !== undefined && !untracked.includes(names[index])),
    );
    return `select _file, _line, ${fingerprint('_content', salt)} as _hash, null::varchar as _item,
      ${hasHeader(part) ? asideSql(part, members, source) : '_aside'} as _aside, ${keepsLines ? '_text' : `md5(_text)`} as _text${values.join('')}
      from (select *, coalesce(_text, ${content}) as _content from (${part.scan.sql(members)}))`;
  });
  return {
    sql: selects.join('\nunion all\n'),
    columns,
    isPadded,
    hasTypedNumbers: parts.some(({ part }) => part.format !== 'csv'),
    isUnordered: parts.some(({ part }) => part.isUnordered),
  };
}

function hasHeader({ format }: Part): boolean {
  return format === 'csv' || format === 'xlsx';
}

function columnsOf(parts: BoundPart[]): Map<string, RawColumn> {
  const columns = new Map<string, RawColumn>();
  for (const { part, names } of parts) {
    for (const [index, { native, keeps }] of part.fields.entries()) {
      const name = names[index];
      if (name === undefined) continue;
      const known = columns.get(name) ?? { native, keeps };
      // Where files disagree, the values go by their text.
      const shared = known.keeps === keeps ? keeps : [known.keeps, keeps].find((type) => type === 'JSON');
      columns.set(name, { native: known.native === native ? native : undefined, keeps: shared });
    }
  }
  return columns;
}

/** Parts that are laid out alike are read in one go. */
function groupsOf(parts: BoundPart[]): { bound: BoundPart; members: Part[] }[] {
  const scans = new Map<Scan, number>();
  const groups = new Map<string, { bound: BoundPart; members: Part[] }>();
  for (const bound of parts) {
    const { scan, fields } = bound.part;
    if (!scans.has(scan)) scans.set(scan, scans.size);
    const shape = JSON.stringify([
      scans.get(scan),
      fields.map(({ header, sql }, index) => [sql, header, bound.names[index]]).sort(),
    ]);
    const group = groups.get(shape) ?? { bound, members: [] };
    group.members.push(bound.part);
    groups.set(shape, group);
  }
  return [...groups.values()];
}

/** A row's content as one text that does not depend on the order of the columns, nor on the dialect. */
function contentOf({ format }: Part, fields: Field[]): { content: string; salt: string } {
  const named = fields
    .map((field) => ({ ...field, name: columnName(field.header) }))
    .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  const texts = named.map(({ name, sql, asJson }) => {
    if (format !== 'csv') return `${literal(`${name}=`)} || ${asJson ?? sql}::varchar`;
    return name ? `coalesce(${sql}::varchar, '')` : `${sql}::varchar`;
  });
  const salt =
    format === 'csv'
      ? named
          .map(({ name }) => name)
          .filter(Boolean)
          .join()
      : '';
  return { content: texts.length > 0 ? `concat_ws(chr(31), ${texts.join(', ')})` : `''`, salt };
}

/** Finds blank lines and repeated headers. One cheap look at one field rules out nearly every row. */
function asideSql({ fields }: Part, members: Part[], source: FileSource): string {
  const typed = fields.find(({ native }) => native && native !== TEXT);
  const first = typed ?? fields.find(({ header }) => header !== '') ?? fields[0];
  if (!first) return '_aside';
  const texts = fields.map(({ sql }) => sql).join(', ');
  const blank = `when ${trimmed(`concat(${texts})`)} is null then 'blank'`;
  // A header is no number or date, and so is not among lines that have proved to hold one.
  if (typed) return `case when ${typed.sql} is not null then null ${blank} end`;
  const cells = `list_filter(list_transform([${texts}], lambda cell: ${trimmed('cell')}), lambda cell: cell is not null)`;
  const headers = fields.map(({ header }) => header).filter(Boolean);
  const named = `${literalList(headers)}::varchar[]`;
  const file = lookUp(
    '_file',
    members.map(({ delivery, file }) => [delivery, literal(file.path)]),
  );
  // The rows below it would have their values in the wrong columns.
  const isReordered = `list_sort(${cells}) = list_sort(${named})
    then error(${file} || ' has a second header, with the columns in another order. Split the file there.')`;
  const header = `when contains(${first.sql}, ${literal(first.header)}) or ${oneOf(first.sql, headers)}
    then case when ${cells} = ${named} then 'skipped' when ${isReordered} ${blank} end`;
  return `case when _aside is not null then _aside ${source.header === 'none' ? '' : header} when ${first.sql} between '!' and '~' then null ${blank} end`;
}
