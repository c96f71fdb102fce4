// What is done with a table once it is loaded, and a run from the editor.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { base, change, COLUMNS, readCsv, snapshot, spec, VALID } from '../claims.mjs';
import { SPEC, WAREHOUSE } from '../folder.mjs';
import { withServer } from '../language-server.mjs';
import { secondsOf } from '../timing.mjs';

const NAMES = Object.keys(COLUMNS);

function firstLoad(folder, query, job) {
  folder.write(SPEC, spec(job));
  folder.deliver('in_0.csv', query);
  return folder.run();
}

const review = {
  name: 'review of 1%',
  measure(folder, rows) {
    const query = `select * replace (if(pick(claim_id, 17, 100) = 0, 140, score) as score, coalesce(amount, 0) as amount) from (${base(rows)})`;
    const baseline = firstLoad(folder, query);
    const expectAllIn = () => folder.expectSame('own.claims', readCsv('in_0.csv'));
    const steps = { export: folder.loadspec('review export', 'claims', '--out', 'out.xlsx') };
    const answers = `select _review_id as review_id, 'Yes' as review_approved, ${NAMES} from claims_trapped`;
    folder.saveWorkbook('answers.xlsx', answers, WAREHOUSE);
    steps.import = folder.loadspec('review import', 'answers.xlsx');
    expectAllIn();
    folder.loadspec('undo');
    steps['approve by rule'] = folder.loadspec('review approve', '--rule', 'bad_score');
    expectAllIn();
    folder.loadspec('undo');
    const [[id]] = folder.sql('select min(_review_id) from claims_trapped', WAREHOUSE).rows;
    steps['approve one'] = folder.loadspec('review approve', id, '--set', 'score=5');
    return Object.entries(steps).map(([step, own]) => ({ step, own, baseline, versus: 'the first load' }));
  },
};

const reconcile = {
  name: 'reconcile',
  measure(folder, rows) {
    firstLoad(folder, base(rows), { clauses: ['reconcile by year(service_date) sum amount'] });
    const source = `(from ${readCsv('in_0.csv')} where ${VALID})`;
    const differs = NAMES.map((name) => `s.${name} is distinct from t.${name}`).join(' or ');
    const baseline = folder.sql(
      `select count(*) filter (${differs}), sum(s.amount), sum(t.amount)
       from ${source} as s full join claims as t using (claim_id) group by year(s.service_date)`,
      WAREHOUSE,
    );
    assert(baseline.rows.every(([different]) => different === '0'));
    // It fails if it finds a difference.
    return { own: folder.loadspec('reconcile'), baseline, versus: 'a full join of file and table' };
  },
};

const profile = {
  name: 'profile',
  measure(folder, rows) {
    folder.write(SPEC, spec());
    folder.deliver('in_0.csv', base(rows));
    const own = folder.loadspec('profile', 'claims', '--json');
    assert.equal(JSON.parse(own.output).groups[0].rows, rows);
    return { own, baseline: folder.sql(`summarize from ${readCsv('in_0.csv')}`), versus: "DuckDB's summarize" };
  },
};

function undo(strategy, next) {
  const measure = (folder, rows) => {
    firstLoad(folder, base(rows), { strategy });
    folder.deliver('in_1.csv', next(rows));
    const baseline = folder.run();
    const own = folder.loadspec('undo');
    folder.expectSame('own.claims', `${readCsv('in_0.csv')} where ${VALID}`);
    return { own, baseline, versus: 'the run that it takes back' };
  };
  return { name: `undo 1% under ${strategy}`, measure };
}

const publish = {
  name: 'publish',
  measure(folder, rows) {
    firstLoad(folder, base(rows));
    return ['parquet', 'csv'].map((ending) => {
      folder.write(SPEC, spec({ clauses: [`publish to 'out.${ending}'`] }));
      const own = folder.run();
      folder.expectSame('own.claims', `'out.${ending}'`);
      const baseline = folder.sql(`copy (select ${NAMES} from claims) to 'plain.${ending}'`, WAREHOUSE);
      return { step: ending, own, baseline, versus: "DuckDB's copy" };
    });
  },
};

const editor = {
  name: 'run from the editor',
  measure: (folder, rows) =>
    withServer(async (connection) => {
      const baseline = firstLoad(folder, base(rows));
      folder.removeWarehouse();
      const request = { uri: pathToFileURL(folder.file(SPEC)).href, options: {} };
      const seconds = await secondsOf(async () => {
        const { loads } = await connection.sendRequest('loadspec/run', request);
        assert.deepEqual(loads[0].counts, baseline.counts[0]);
      });
      return { own: { seconds }, baseline, versus: 'the run from a terminal' };
    }),
};

export default [review, reconcile, profile, undo('upsert', change), undo('mirror', snapshot), publish, editor];
