// A first load from each kind of file, beside DuckDB's bare reading of it.
import { bareLoad, base, COLUMNS, readCsv, spec, typesOf } from '../claims.mjs';
import { SPEC } from '../folder.mjs';

function format(name, file, from, { query = base, written } = {}) {
  const measure = (folder, rows) => {
    folder.write(SPEC, spec());
    folder.deliver(file, query(rows), written);
    const line = { own: folder.run(), baseline: folder.sql(bareLoad(from(file))), versus: 'a bare read' };
    folder.expectSame();
    return line;
  };
  return { name, measure };
}

const readJson = (file, columns = COLUMNS) => `read_json('${file}', columns = ${typesOf(columns)})`;
const nested = (rows) =>
  `select *, {place: {region: region}, codes: [score, provider_id]} as visit from (${base(rows)})`;

const xlsx = {
  name: 'xlsx',
  share: 0.1,
  measure(folder, rows) {
    folder.write(SPEC, spec());
    folder.deliver('in_0.xlsx', base(rows));
    folder.deliver('same.csv', base(rows));
    // DuckDB reads workbooks only with an extension that it must download.
    const line = { own: folder.run(), baseline: folder.sql(bareLoad(readCsv('same.csv'))) };
    folder.expectSame();
    return { ...line, versus: 'a bare read of the rows as CSV' };
  },
};

export default [
  format('CSV', 'in_0.csv', readCsv),
  format('CSV, all quoted', 'in_0.csv', readCsv, { written: 'force_quote *' }),
  format('gzip', 'in_0.csv.gz', readCsv),
  format('JSON Lines', 'in_0.jsonl', readJson),
  format('JSON Lines, nested', 'in_0.jsonl', (file) => readJson(file, { ...COLUMNS, visit: 'json' }), {
    query: nested,
  }),
  format('JSON array', 'in_0.json', readJson, { written: 'array' }),
  format('Parquet', 'in_0.parquet', (file) => `read_parquet('${file}')`),
  xlsx,
];
