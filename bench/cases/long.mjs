// Cases that take many minutes and gigabytes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { bareLoad, base, change, claims, readCsv, snapshot, spec, VALID } from '../claims.mjs';
import { SPEC, WAREHOUSE } from '../folder.mjs';
import { median } from '../timing.mjs';

const KEYS = 10_000;
const DAYS = 200;
const DAYS_COMPARED = 20;

const sizeOf = (folder, name) => fs.statSync(folder.file(name)).size;

const recentKeys = {
  name: '10,000 new and recent keys',
  share: 50,
  measure(folder, rows) {
    const recent = claims(rows, 1, `from range(${rows - KEYS / 2}, ${rows + KEYS / 2}) as t(i)`);
    folder.write(SPEC, spec());
    folder.deliver('in_1.csv', recent);
    const baseline = folder.run();
    folder.removeWarehouse();
    fs.rmSync(folder.file('in_1.csv'));
    folder.deliver('in_0.csv', base(rows));
    folder.run();
    folder.deliver('in_1.csv', recent);
    const own = folder.run();
    const [{ inserted, updated }] = own.counts;
    assert.equal(inserted + updated, baseline.counts[0].inserted);
    return { own, baseline, versus: 'the same file into an empty table' };
  },
};

const littleMemory = {
  name: 'mirror with LOADSPEC_MEMORY=1GB',
  share: 53,
  measure(folder, rows) {
    folder.write(SPEC, spec({ strategy: 'mirror' }));
    folder.env.LOADSPEC_MEMORY = '1GB';
    const lines = Object.entries({ first: base, '1% changed': snapshot }).map(([step, query], index) => {
      const file = `in_${index}.csv`;
      folder.deliver(file, query(rows));
      const own = folder.run();
      const baseline = folder.sql(`drop table if exists claims; ${bareLoad(readCsv(file))}`);
      const note = `${(sizeOf(folder, file) / 1e9).toFixed(1)} GB, peak ${own.peak}`;
      return { step, own, baseline, versus: 'a bare read with no limit', note };
    });
    // A trapped row leaves the stored version of its key.
    folder.expectSame(`own.claims anti join (from ${readCsv('in_1.csv')} where not (${VALID})) using (claim_id)`);
    return lines;
  },
};

const dailyRuns = {
  name: `${DAYS} daily 1% runs`,
  measure(folder, rows) {
    folder.write(SPEC, spec());
    folder.deliver('in_0.csv', base(rows));
    folder.run();
    const times = Array.from({ length: DAYS }, (_, index) => {
      folder.deliver(`in_${index + 1}.csv`, change(rows, index + 1));
      return folder.run().seconds;
    });
    const aged = sizeOf(folder, WAREHOUSE);
    folder.sql(`attach '${WAREHOUSE}' as own (read_only); create table claims as from own.claims`);
    folder.removeWarehouse();
    folder.run();
    folder.expectSame();
    return {
      step: `the last ${DAYS_COMPARED}`,
      own: { seconds: median(times.slice(-DAYS_COMPARED)) },
      baseline: { seconds: median(times.slice(0, DAYS_COMPARED)) },
      versus: `the first ${DAYS_COMPARED}`,
      note: `the file is ${(aged / sizeOf(folder, WAREHOUSE)).toFixed(2)} times a fresh load's`,
    };
  },
};

export default [recentKeys, littleMemory, dailyRuns].map((one) => ({ ...one, isLong: true }));
