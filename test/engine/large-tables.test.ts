// From half a million rows on, a table is stored, searched and journalled with shortcuts. Plain SQL says what they must give.
import { expect, test } from 'vitest';
import { Project } from './project';

const ROWS = 500_000;
const contentOf = (rows) => `select count(*), sum(md5_number_lower(concat_ws(chr(9), id, code, note))) from (${rows})`;

/** The source when every `step`th row has been changed, and as many are new. */
const versionAt = (step) =>
  `select range as id, 'M' || range as code, if(range % ${step} = 0, 'changed by ${step}', 'a note on ' || range) as note
   from range(${ROWS + Math.floor(ROWS / step)})`;

test('a large table keeps its short ids uncompressed, and changes like any other', async () => {
  const project = Project.of("from '*.parquet'", 'strategy upsert', 'key id');
  await project.sql(
    `copy (select range as id, 'M' || range as code, 'same' as kind from range(500000)) to 'a.parquet'`,
  );
  await project.run();
  const plain = `select distinct column_name from pragma_storage_info('t') where segment_type = 'VARCHAR' and compression = 'Uncompressed'`;
  expect(await project.rows(plain)).toEqual([['code']]);
  await project.sql(`copy (select 7 as id, 'a longer one than before' as code, 'other' as kind) to 'b.parquet'`);
  expect((await project.run()).counts).toMatchObject({ updated: 1, rows: 500_000 });
  expect((await project.cli('undo', 't.load')).status).toBe(0);
  expect(await project.rows('select code from t where id = 7')).toEqual([['M7']]);
});

test.each(['upsert', 'mirror'])(
  'under %s, small and large changes are written and undone exactly',
  async (strategy) => {
    const project = Project.of("from 'a.parquet'", `strategy ${strategy}`, 'key id');
    const versions = [ROWS * 2, 1000, 500, 10].map(versionAt);
    // An upsert keeps the rows that a later version lacks.
    const tableAfter = (count) =>
      strategy === 'mirror'
        ? versions[count - 1]
        : `select distinct on (id) * from (${versions
            .slice(0, count)
            .map((rows, place) => `select *, ${place} as place from (${rows})`)
            .join(' union all ')}) order by id, place desc`;
    const expectTable = async (count) =>
      expect(await project.rows(contentOf('from t'))).toEqual(await project.rows(contentOf(tableAfter(count))));
    for (const [place, rows] of versions.entries()) {
      await project.sql(`copy (${rows}) to 'a.parquet'`);
      await project.run('--force');
      await expectTable(place + 1);
    }
    for (const count of [3, 2, 1]) {
      expect((await project.cli('undo', 't.load')).status).toBe(0);
      await expectTable(count);
    }
  },
);

test('stored rows too long for the memory of a small change are replaced all the same', async () => {
  const [count, length] = [2000, 20_000];
  const project = Project.of("from '*.parquet'", 'strategy upsert', 'key id');
  const note = `if(range < ${count}, repeat(md5(range::varchar), ${length / 32}), 'short')`;
  await project.sql(`copy (select range as id, ${note} as note from range(${ROWS})) to 'a.parquet'`);
  await project.run();
  await project.sql(`copy (select range as id, 'new' as note from range(${count})) to 'b.parquet'`);
  expect((await project.run()).counts).toMatchObject({ read: count, updated: count, rows: ROWS });
  expect((await project.cli('undo', 't.load')).status).toBe(0);
  expect(await project.rows(`select count(*) from t where strlen(note) = ${length}`)).toEqual([[String(count)]]);
});
