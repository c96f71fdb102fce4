// The benchmark's job, three ways: its data, its spec, and the SQL that an engineer would write by hand.
export const COLUMNS = {
  claim_id: 'bigint',
  member_id: 'text',
  provider_id: 'integer',
  region: 'text',
  status: 'text',
  amount: 'decimal(12, 2)',
  score: 'integer',
  service_date: 'date',
  updated_at: 'timestamp',
  note: 'text',
};
export const MEMBERS = 2_000_000;

/** `claim(i, size, day)` is claim `i` of a table of that size, as it is after a change on that day; 0 is before any. */
export const MACROS = `
  create temp macro pick(i, salt, n) as (hash(i * 31 + salt) % n)::integer;
  create temp macro member(i) as 'M' || lpad(i::text, 8, '0');
  create temp macro claim(i, size, day) as {
    claim_id: i, member_id: member(pick(i, 1, ${MEMBERS})), provider_id: pick(i, 2, 5000),
    region: ['north', 'south', 'east', 'west'][1 + pick(i, 3, 4)],
    status: ['open', 'paid', 'denied'][1 + pick(i, 4 + day, 3)],
    amount: if(pick(i, 6 + day, 2000) = 0, null, pick(i, 8 + day, 500000) / 100)::decimal(12, 2),
    score: if(pick(i, 10 + day, 2000) = 0, 140, pick(i, 12, 101)),
    service_date: date '2015-01-01' + (i * 3650 // size)::integer,
    updated_at: if(day = 0, timestamp '2015-01-01' + to_seconds(i * 315360000 // size),
      timestamp '2025-06-01' + to_days(day) + to_seconds(pick(i, 13, 86400))),
    note: 'note ' || md5(i::text)[:12]};`;

/** The claims whose numbers `i` a query gives. */
export const claims = (rows, day, numbers) => `select unnest(claim(i, ${rows}, ${day})) from (${numbers})`;

export const base = (rows) => claims(rows, 0, `from range(${rows}) as t(i)`);

/** A day's new claims: 0.5% of the first size. */
export function added(rows, day = 1) {
  const count = Math.ceil(rows / 200);
  return claims(rows, day, `from range(${rows + (day - 1) * count}, ${rows + day * count}) as t(i)`);
}

const isUpdated = (day) => `pick(i, ${1000 + day}, 200) = 0`;

/** Those, and 0.5% updated all over the table. */
export const change = (rows, day = 1) =>
  `${claims(rows, day, `from range(${rows}) as t(i) where ${isUpdated(day)}`)} union all ${added(rows, day)}`;

/** All claims after the first day's change, with 0.1% deleted. */
export const snapshot = (rows) =>
  `${claims(rows, `(${isUpdated(1)})::integer`, `from range(${rows}) as t(i) where pick(i, 15, 1000) <> 0`)} union all ${added(rows)}`;

export function spec(job = {}) {
  const { name = 'claims', strategy = 'upsert', key = 'claim_id', columns = COLUMNS, clauses = [] } = job;
  const each = strategy === 'mirror' || strategy === 'replace' ? 'each ' : '';
  const lines = [
    `from ${job.from ?? `${each}'in_*'`}`,
    `strategy ${strategy}`,
    ...(key ? [`key ${key}`, 'date updated_at'] : []),
    ...Object.entries(columns).map(([column, type]) => `column ${column} ${type}`),
    'trap no_amount when amount is null',
    'trap bad_score when score not between 0 and 100',
    ...clauses,
  ];
  return `load ${name} {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
}

export const VALID = 'amount is not null and score between 0 and 100';

export const typesOf = (columns) => `{${Object.entries(columns).map(([name, type]) => `${name}: '${type}'`)}}`;

export const readCsv = (file, columns = COLUMNS, options = '') =>
  `read_csv('${file}', header = true, columns = ${typesOf(columns)}${options})`;

/** The least that loads the valid rows: no key is checked, and nothing is kept of the others. */
export const bareLoad = (from, table = 'claims') => `create table ${table} as from ${from} where ${VALID}`;

/** No exact conversions, review ids or undo: less than the product does. */
export function script({ strategy = 'upsert', key = 'claim_id', columns = COLUMNS }, from, isFirst) {
  const ranked = key ? `qualify row_number() over (partition by ${key} order by updated_at desc) = 1` : '';
  const newest = `from staged where ${VALID} ${ranked}`;
  const differs = Object.keys(columns).map((name) => `s.${name} is distinct from t.${name}`);
  const merge = (condition) => `merge into claims t using (${newest}) s using (${key})
    when matched and (${condition}) then update when not matched then insert`;
  const later = {
    replace: [`create or replace table claims as ${newest}`],
    'replace by service_date': [
      'delete from claims where service_date in (select service_date from staged)',
      `insert into claims ${newest}`,
    ],
    append: [`insert into claims from (${newest}) ${key ? `anti join claims using (${key})` : ''}`],
    upsert: [merge('s.updated_at >= t.updated_at')],
    mirror: [merge(differs.join(' or ')), `delete from claims where ${key} not in (select ${key} from staged)`],
  };
  const invalid = `from staged where not (${VALID})`;
  const steps = isFirst
    ? [`create table rejected as ${invalid}`, `create table claims as ${newest}`]
    : [`insert into rejected ${invalid}`, ...later[strategy]];
  return ['begin', `create temp table staged as from ${from}`, ...steps, 'commit'].join(';\n');
}
