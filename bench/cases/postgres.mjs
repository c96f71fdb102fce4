// PostgreSQL as a source and as a target, beside psql.
import { bareLoad, base, change, COLUMNS, readCsv, script, spec, VALID } from '../claims.mjs';
import { SPEC, WAREHOUSE } from '../folder.mjs';
import { CONNECTION, withPostgres } from '../postgres.mjs';

const DEFINITION = `(${Object.entries(COLUMNS).map((column) => column.join(' '))})`;
const copyIn = (table, file) => `\\copy ${table} from '${file}' csv header`;
const copyOut = (query, file) => `\\copy (${query}) to '${file}' csv header`;
const together = (...steps) => ({ seconds: steps.reduce((sum, { seconds }) => sum + seconds, 0) });
const applying = (table, file) => [
  `begin; create temp table staged ${DEFINITION};`,
  copyIn('staged', file),
  `delete from ${table} where claim_id in (select claim_id from staged); insert into ${table} table staged; commit;`,
];

function source(strategy) {
  const measure = (folder, rows) =>
    withPostgres(folder, (psql) => {
      folder.write(SPEC, CONNECTION + spec({ strategy, from: 'oltp.public.claims', columns: {} }));
      folder.deliver('base.csv', base(rows));
      folder.deliver('change.csv', change(rows));
      psql(`create table claims ${DEFINITION};`, copyIn('claims', 'base.csv'));
      psql('alter table claims add primary key (claim_id); create index on claims (updated_at); vacuum analyze;');
      const own = folder.run();
      const baseline = together(psql(copyOut('table claims', 'all.csv')), folder.sql(bareLoad(readCsv('all.csv'))));
      const first = { step: 'first', own, baseline, versus: '\\copy and a bare read', note: `peak ${own.peak}` };

      psql(...applying('claims', 'change.csv'), 'vacuum analyze;');
      folder.sql('create table rejected as from claims limit 0');
      const fetches = [copyOut("select * from claims where updated_at >= '2025-06-01'", 'new.csv')];
      const statements = [script({}, readCsv('new.csv'), false)];
      if (strategy === 'mirror') {
        fetches.push(copyOut('select claim_id from claims', 'keys.csv'));
        statements.push(`delete from claims where claim_id not in (from ${readCsv('keys.csv', { id: 'bigint' })})`);
      }
      const byHand = together(psql(...fetches), folder.sql(statements.join(';')));
      const second = { step: '1% changed', own: folder.run(), baseline: byHand, versus: '\\copy and the script' };
      folder.expectSame();
      return [first, second];
    });
  return { name: strategy, measure };
}

const publish = {
  name: 'publish',
  measure: (folder, rows) =>
    withPostgres(folder, (psql) => {
      folder.write(SPEC, spec());
      folder.deliver('in_0.csv', base(rows));
      folder.run();
      folder.write(SPEC, CONNECTION + spec({ clauses: ['publish to oltp.public.claims'] }));
      const baseline = together(
        folder.sql(`copy (select ${Object.keys(COLUMNS)} from claims) to 'all.csv'`, WAREHOUSE),
        psql(`create table plain ${DEFINITION};`, copyIn('plain', 'all.csv'), 'create index on plain (claim_id);'),
      );
      const first = { step: 'first', own: folder.run(), baseline, versus: 'a CSV file, \\copy and an index' };

      folder.deliver('in_1.csv', change(rows));
      folder.deliver('valid.csv', `from (${change(rows)}) where ${VALID}`);
      const own = folder.run();
      folder.loadspec('undo');
      folder.write(SPEC, spec());
      const byHand = together(folder.run(), psql(...applying('plain', 'valid.csv')));
      psql(copyOut('table plain', 'plain.csv'));
      folder.expectSame('own.claims', readCsv('plain.csv'));
      folder.write(SPEC, CONNECTION + spec({ clauses: ['publish to oltp.public.claims'] }));
      folder.run();
      psql(copyOut(`select ${Object.keys(COLUMNS)} from claims`, 'published.csv'));
      folder.expectSame('own.claims', readCsv('published.csv'));
      return [first, { step: '1% file', own, baseline: byHand, versus: 'the run, then \\copy, delete and insert' }];
    }),
};

export default [source('upsert'), source('mirror'), publish];
