import { createHash } from 'node:crypto';
import { rawName, type RawRows } from '../../sources/rows';
import { literalList } from '../../sql/quote';
import { fingerprint, tidy } from '../../sql/text';
import { decimalOf, familyOf, TEXT } from '../../sql/types';
import { LINE_TEXT } from '../../warehouse/trapped';
import type { Value, Values } from './values';

/** A row's texts, for `contentOf`. */
export function textsOf(raw: RawRows): string[] {
  return ['_text', ...[...raw.columns.keys()].sort().map((name) => `${rawName(name)}::varchar`)];
}

/** A row as it came, from the list of its texts: a JSON object in the order of the names, without the empty ones. */
export function contentOf(raw: RawRows, texts: string): string {
  const keys = literalList([LINE_TEXT, ...[...raw.columns.keys()].sort()].map((name) => `${JSON.stringify(name)}:`));
  const member = `${keys}[place] || to_json(${raw.isPadded ? `if(place = 1, text, ${tidy('text')})` : 'text'})::varchar`;
  return `'{' || coalesce(array_to_string(list_transform(${texts}, lambda text, place: ${member}), ','), '') || '}'`;
}

/**
 * A fingerprint of a row's source values, before any fix. It goes by what they are, so it stays the same when a
 * spreadsheet spells them anew, when columns move or empty ones come, and when a column widens.
 */
export function valuesFingerprint(values: Values): string {
  const { untracked } = values.setting.schema;
  const tracked = [...values.byName.values()].filter(({ column }) => !untracked.includes(column.name));
  const hashes = tracked.map((value) => {
    const salt = BigInt(`0x${createHash('sha256').update(value.column.name).digest('hex').slice(0, 16)}`);
    const salted = (hash: string): string => `hash(xor(${hash}, ${salt}::ubigint))`;
    const misfit = value.misfit
      ? `when ${value.misfit} is not null then ${salted(`md5_number_lower(${value.misfit})`)}`
      : '';
    return `case when ${value.sql} is not null then ${salted(hashOf(values, value))} ${misfit} else 0::ubigint end`;
  });
  return `case when _text is null then hash(${xorOf(hashes)}) else md5_number_lower(_text) end`;
}

/** In a balanced tree, since DuckDB limits how deep an expression may be. */
function xorOf(hashes: string[]): string {
  const half = hashes.length >> 1;
  return half === 0 ? (hashes[0] ?? '0') : `xor(${xorOf(hashes.slice(0, half))}, ${xorOf(hashes.slice(half))})`;
}

function hashOf({ setting }: Values, { column, sql }: Value): string {
  const { type = TEXT } = column;
  // An undeclared key may yet become text.
  const family = setting.schema.roleOf(column) === 'key' ? 'text' : familyOf(type);
  if (family === 'moment') return `hash(${type === 'DATE' ? `${sql}::timestamp` : sql})`;
  if (family !== 'exact')
    return ['float', 'boolean', 'time'].includes(family) ? `hash(${sql})` : fingerprint(`${sql}::varchar`);
  if (/^(INTEGER|BIGINT|SMALLINT|TINYINT)$/.test(type)) return `hash(${sql}::bigint)`;
  const { scale = 0, precision = Infinity } = decimalOf(type) ?? {};
  // The same as below, where neither cast can fail.
  if (scale <= 6 && precision - scale <= 12)
    return `case when ${sql} = floor(${sql}) then hash(${sql}::bigint) else hash(${sql}::decimal(18, 6), 1) end`;
  const [whole, short] = [`try_cast(${sql} as bigint)`, `try_cast(${sql} as decimal(18, 6))`];
  const text = scale > 0 ? `rtrim(rtrim(${sql}::varchar, '0'), '.')` : `${sql}::varchar`;
  return `case when ${sql} = floor(${sql}) and ${whole} is not null then hash(${whole})
    when ${short} is not null${scale > 6 ? ` and trunc(${sql}, 6) = ${sql}` : ''} then hash(${short}, 1) else md5_number_lower(${text}) end`;
}
