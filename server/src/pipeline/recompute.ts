import type { Step } from '../analysis/plan';
import { rawName } from '../sources/rows';
import { sameIn } from '../sql/compose';
import { identifier } from '../sql/quote';
import { TEXT } from '../sql/types';
import { syncHistory } from './history/sync';
import type { LoadRun } from './load-run';
import { reportUnworkable } from './restate';
import { stage } from './stage/stage';

/** Works computed columns out again for the stored rows that `pick` selects from a table. Gives how many rows changed. */
export async function recomputeStored(run: LoadRun, steps: Step[], pick: (table: string) => string): Promise<number> {
  const { session, schema, table, plan } = run;
  let changed = 0;
  const computed = [...new Set(steps.map(({ column }) => schema.nameOf(column)))];
  const kept = schema.columns.filter(({ name }) => table.names.includes(name) && !computed.includes(name));
  for (const { sql, purpose } of table.places) {
    const concerned = `from (${pick(sql)})${purpose === 'removed' ? ' where not _marked' : ''}`;
    if ((await session.run(`create or replace temp table concerned as ${concerned}`)) === 0) continue;
    const raw = {
      sql: `select _delivery as _file, _row as _line, _hash, null::varchar as _item, null::varchar as _aside, null::varchar as _text${kept.map(({ name }) => `, ${identifier(name)} as ${rawName(name)}`).join('')} from temp.concerned`,
      columns: new Map(kept.map(({ name, type }) => [name, { native: type === TEXT ? undefined : type }])),
      isPadded: false,
      hasTypedNumbers: false,
    };
    const staged = await stage(
      run,
      { raw, source: plan.source, deliveries: run.deliveries.all.map(({ id }) => id), isRereading: true },
      { columns: kept, steps },
    );
    await reportUnworkable(run, staged, []);
    await table.align();
    const isSame = sameIn(
      's',
      't',
      computed.map((name) => `${identifier(name)}::varchar`),
    );
    const differing = `temp.concerned as t join temp.staged as s on s._line = t._row and not ${isSame}`;
    const values = computed
      .map(identifier)
      .map((name) => `s.${name} as ${name}`)
      .join(', ');
    const rows = await session.run(
      `create or replace temp table recomputed as select t.* replace (${values}, ${run.number} as _run) from ${differing}`,
    );
    if (rows === 0) continue;
    await table.remove(purpose, 'from temp.concerned where _row in (select _row from temp.recomputed)');
    await table.insert(purpose, `insert into ${sql} by name from temp.recomputed`);
    if (purpose === 'removed') continue;
    await syncHistory(run, { arrived: 'from temp.recomputed', isCorrection: true });
    changed = rows;
  }
  return changed;
}
