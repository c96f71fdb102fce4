import { Layers, letting, matches } from '../../sql/compose';
import { literal } from '../../sql/quote';
import { trimmed } from '../../sql/text';
import { MAX_DIGITS } from '../../sql/types';
import type { Session } from '../../warehouse/session';
import { bothOrders, momentParts, oneOrder, timeOfDay } from './moments';
import { ANY_CURRENCY, exactFloat, fixedPoint, fractionDigits, hasTwoReadings, markOf, wholeDigits } from './numbers';

/** What some values of one column look like. Counts are of values; habits are the first delivery that shows them. */
export interface Study {
  name: string;
  total: number;
  booleans: number;
  moments: number;
  /** Moments with a time of day. */
  clocks: number;
  numbers: number;
  /** Numbers in any spelling, as a declared column would take them. */
  spelled: number;
  /** The numbers that a bigint, a decimal and a double hold exactly. */
  bigints: number;
  decimals: number;
  doubles: number;
  /** The most that a decimal needs before and after its point. */
  digits: number;
  scale: number;
  /** Values that print back as they came. */
  bigintKeys: number;
  dateKeys: number;
  dayFirst: number | null;
  monthFirst: number | null;
  point: number | null;
  comma: number | null;
  currency: string | null;
  /** One value with two readings for each kind and delivery that has any. */
  twoWay: { kind: 'date' | 'number'; delivery: number; text: string }[] | null;
}

/** Three decimals could be thousands. */
const PLAIN_FRACTION = String.raw`-?\d{1,38}\.(?:\d\d?|\d{4,38})`;
const PLAIN = String.raw`${PLAIN_FRACTION}|-?\d{0,38}|\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?`;

/**
 * Where all values are plain numbers or ISO dates, their only habit is the point, and this is far quicker than `study`.
 * Nothing where one is not.
 */
export async function studyIfPlain(
  session: Session,
  values: string,
): Promise<Pick<Study, 'name' | 'point'>[] | undefined> {
  const found = await session.rows<Pick<Study, 'name' | 'point'> & { isPlain: boolean }>(
    `select name, min(_file) filter (${matches('text', PLAIN_FRACTION)}) as point, bool_and(${matches('text', PLAIN)}) as "isPlain"
     from (${values}) where text is not null group by name`,
  );
  return found.every(({ isPlain }) => isPlain) ? found : undefined;
}

/** `values` is a query with `name`, `_file` and `text`, and `matters`: false in a row that is left out anyway. */
export async function study(session: Session, values: string, decimal: '.' | ',' | undefined): Promise<Study[]> {
  const layers = new Layers(
    `select name, _file, coalesce(${trimmed('text')}, '') as text, bool_or(matters) as matters, count(*) as n
     from (${values}) where text is not null group by name, _file, text`,
  );
  const ifDigits = (sql: string): string =>
    `case when strlen(text) < 400 and regexp_matches(text, '\\d') then ${sql} end`;
  layers.add([
    ['fixed', ifDigits(fixedPoint('text', { type: 'DOUBLE', style: 'inferred', formats: [], decimal }))],
    [
      'mark',
      ifDigits(
        `case when ${hasTwoReadings('text', ANY_CURRENCY)} then 'either' else ${markOf('text', ANY_CURRENCY)} end`,
      ),
    ],
  ]);
  layers.add([
    ['parts', `case when fixed is null then ${ifDigits(momentParts('text', 'inferred'))} end`],
    ['digits', `strlen(${wholeDigits('fixed')})`],
    ['scale', `strlen(${fractionDigits('fixed')})`],
  ]);
  layers.add([['orders', bothOrders('parts.day')]]);
  layers.add([
    [
      'is_moment',
      `coalesce(orders.day_first, orders.month_first, ${oneOrder('parts.day')}) + ${timeOfDay('parts')} is not null`,
    ],
    ['is_decimal', `digits + scale <= ${MAX_DIGITS}`],
    ['two_way', `case when mark = 'either' then 'number' when orders.day_first <> orders.month_first then 'date' end`],
  ]);
  const count = (condition: string): string => `coalesce(sum(n) filter (${condition}), 0)::bigint`;
  const first = (condition: string): string => `min(_file) filter (${condition})`;
  const sign = `nullif(regexp_extract(text, ${literal(ANY_CURRENCY)}), '')`;
  const isDouble = `case when digits + scale <= 15 then true when fixed is not null then ${letting('kept', 'fixed', (kept) => exactFloat(kept, 'DOUBLE'))} is not null end`;
  return session.rows(
    `with looked as materialized (${layers.select(['*', `case when mark is not null then ${sign} end as sign`])}),
     signs as (select name, first(sign order by _file, n desc, sign) as currency
       from (select name, sign, _file, sum(n) as n from looked where sign is not null group by all) group by name),
     two_ways as (select name, list({kind: two_way, delivery: _file, text: text} order by _file) as "twoWay"
       from (select name, two_way, _file, min(text) as text from looked where two_way is not null and matters group by all) group by name)
     select * from (select name, ${count("text <> ''")} as total, ${count("lower(text) in ('true', 'false')")} as booleans,
       ${count('is_moment')} as moments, ${count("is_moment and parts.hour <> ''")} as clocks, ${count('fixed is not null')} as numbers, ${count('mark is not null')} as spelled,
       ${count("scale = 0 and try_cast(rtrim(fixed, '.') as bigint) is not null")} as bigints, ${count('is_decimal')} as decimals,
       ${count(isDouble)} as doubles,
       coalesce(max(digits) filter (is_decimal), 0) as digits, coalesce(max(scale) filter (is_decimal), 0) as scale,
       ${count('try_cast(text as bigint)::varchar = text')} as "bigintKeys",
       ${count(`is_moment and ${matches('text', '\\d{4}-\\d\\d-\\d\\d')}`)} as "dateKeys",
       ${first('is_moment and orders.month_first is null and orders.day_first is not null')} as "dayFirst",
       ${first('is_moment and orders.day_first is null and orders.month_first is not null')} as "monthFirst",
       ${first("mark = '.' and regexp_matches(text, '[.,]')")} as point, ${first("mark = ','")} as comma
       from looked group by name) left join signs using (name) left join two_ways using (name)`,
  );
}
