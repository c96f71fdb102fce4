import { Guards } from '../pipeline/guards';
import { syncWholeHistory } from '../pipeline/history/sync';
import { byMissing, followKeptValues } from '../pipeline/kept-values';
import type { LoadRun } from '../pipeline/load-run';
import { identifier } from '../sql/quote';
import { compareWithSource, lacks } from './compare';

/** Mends what still differs once a load is up to date: the table gets the source's rows, through the journal as ever. */
export async function repair(run: LoadRun): Promise<void> {
  const { session, table, counts } = run;
  const guards = new Guards(run, 'The repair');
  const { staged } = await compareWithSource(run, true);
  const [missing = 0, different = 0, extra = 0] = await Promise.all(
    ['missing', 'different', 'extra'].map((finding) => session.count(`temp.findings where finding = '${finding}'`)),
  );
  const values = table.names.map(
    (name) => `if(${lacks(run, staged, name)} and t._row is not null, t.${identifier(name)}, s.${identifier(name)})`,
  );
  await session.run(
    `create or replace temp table mending as select ${[...values, 's._row', run.number, 's._file', run.hasKey ? 'null' : 's._hash'].join(', ')}
     from temp.findings as f join temp.staged as s using (_row) left join ${table.sql} as t on t._row = f._stored where f.finding in ('missing', 'different')`,
  );
  if (different + extra > 0) {
    await table.remove(
      'rows',
      `select ${table.columnList} from ${table.sql} where _row in (select _stored from temp.findings where finding in ('different', 'extra'))`,
    );
  }
  await table.insert('rows', `insert into ${table.sql} (${table.columnList}) from temp.mending`);
  for (const [lacking, ids] of byMissing(run, staged.input.deliveries)) await followKeptValues(run, lacking, ids);
  await syncWholeHistory(run);
  counts.read += missing + different;
  counts.inserted += missing;
  counts.updated += different;
  counts.deleted += extra;
  run.guarded.deleted += extra;
  guards.enforce();
}
