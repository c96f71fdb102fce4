// Many files and many loads, and runs that find nothing new.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { bareLoad, base, readCsv, spec } from '../claims.mjs';
import { SPEC } from '../folder.mjs';

/** Cuts the claims into files of `each` rows, and gives their names. */
function deliverPieces(folder, rows, each) {
  folder.deliver('whole.csv', base(rows));
  const [header, ...lines] = fs.readFileSync(folder.file('whole.csv'), 'utf8').split(/^/m);
  return Array.from({ length: Math.ceil(rows / each) }, (_, index) => {
    folder.write(`in_${index}.csv`, header + lines.slice(index * each, (index + 1) * each).join(''));
    return `in_${index}.csv`;
  });
}

function nothingNew(folder) {
  const own = folder.run();
  assert(own.counts.every(({ read }) => read === 0));
  return { step: 'nothing new', own, baseline: folder.sql('select 1'), versus: 'opening DuckDB' };
}

function files(name, share, rowsInFile) {
  const measure = (folder, rows) => {
    folder.write(SPEC, spec());
    deliverPieces(folder, rows, rowsInFile ?? rows);
    const baseline = folder.sql(bareLoad(readCsv('in_*.csv')));
    const lines = [{ step: 'first', own: folder.run(), baseline, versus: 'a bare read' }, nothingNew(folder)];
    folder.expectSame();
    return lines;
  };
  return { name, share, measure };
}

const loads = {
  name: '100 loads of 1,000 rows',
  share: 0.1,
  measure(folder, rows) {
    const pieces = deliverPieces(folder, rows, 1000).map((file, index) => ({ file, name: `claims_${index}` }));
    folder.write(SPEC, pieces.map(({ file, name }) => spec({ name, from: `'${file}'` })).join(''));
    const baseline = folder.sql(pieces.map(({ file, name }) => bareLoad(readCsv(file), name)).join(';'));
    const lines = [{ step: 'first', own: folder.run(), baseline, versus: 'bare reads' }, nothingNew(folder)];
    const all = (database) => `(${pieces.map(({ name }) => `from ${database}.${name}`).join(' union all ')})`;
    folder.expectSame(all('own'), all('by_hand'));
    return lines;
  },
};

export default [files('one file', 0.1), files('5,000 files of 100 rows', 0.5, 100), loads];
