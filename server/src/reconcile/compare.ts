import { settleParts, settleRivals } from '../pipeline/changes/settle';
import { fetchStored, listParts, storedPart } from '../pipeline/changes/stored';
import { clearVerdicts, isLive, isUndecided } from '../pipeline/changes/verdicts';
import { Versions } from '../pipeline/changes/versions';
import { Fate, PRESENT } from '../pipeline/evaluate/flags';
import { heldTable } from '../pipeline/intake/held';
import { byMissing, untold } from '../pipeline/kept-values';
import type { LoadRun } from '../pipeline/load-run';
import { restate } from '../pipeline/restate';
import { hasFate, type Staged } from '../pipeline/stage/staged';
import { numberStrayRows } from '../pipeline/strays';
import { allOf, anyOf, oneOf, sameIn } from '../sql/compose';
import { identifier } from '../sql/quote';
import { trappedTable } from '../warehouse/trapped';
import { stageWholeSource } from './source';

/**
 * How a source row that should be in the table and a stored row stand to each other. `outdone` lost to a version that the
 * source no longer has; `kept` is stored for a reason, though no source row gives it; `gone` is no longer in the source.
 */
export type Finding = 'same' | 'missing' | 'different' | 'extra' | 'outdone' | 'kept' | 'gone';

export interface Comparison {
  staged: Staged;
  versions: Versions;
}

/** Leaves in `temp.findings` a `finding` for each source `_row` that should be in the table, and each `_stored` row. */
export async function compareWithSource(run: LoadRun, isUpToDate = false): Promise<Comparison> {
  const { session, table, plan } = run;
  if (run.hasSpecChanged && !isUpToDate) await restate(run);
  await numberStrayRows(run);
  const staged = await stageWholeSource(run);
  await table.align();
  const versions = await Versions.of(run, []);
  await clearVerdicts(session);
  // Only `append` looks at stored rows to settle the source's own.
  if (run.onlyAdds) await fetchStored(run, staged, versions, undefined);
  if (run.hasKey) await settleRivals(run, versions, true);
  if (plan.strategy === 'replace by') {
    await listParts(run, staged);
    await settleParts(run);
  }
  const comparison = { staged, versions };
  await (run.hasKey ? byKey : byValues)(run, comparison);
  return comparison;
}

/** Whether each column is the same, where the source row's file has it. */
export function sameColumns(run: LoadRun, staged: Staged): Map<string, string> {
  const tracked = run.table.names.filter((name) => !run.schema.untracked.includes(name));
  return new Map(
    tracked.map((name) => [name, anyOf([sameIn('s', 't', [identifier(name)]), lacks(run, staged, name)])]),
  );
}

/** Whether source row `s` is of a file that lacks a column, or an input of it, and so cannot tell its stored value. */
export function lacks(run: LoadRun, { input }: Staged, name: string): string {
  const concerned = byMissing(run, run.takesSnapshots ? [] : input.deliveries).filter(([missing]) =>
    untold(run, missing).includes(name),
  );
  return oneOf(
    's._file',
    concerned.flatMap(([, ids]) => ids),
  );
}

async function byKey(run: LoadRun, { staged, versions }: Comparison): Promise<void> {
  const { session, plan, table, state } = run;
  const isSame = allOf([...sameColumns(run, staged).values()]);
  const isLost = lostOrigin(run, staged);
  const [source, stored] = [versions.dateOf('s'), versions.dateOf('t')];
  const wasSeen = state.has.held ? `s._hash in (select _hash from ${heldTable(run)})` : 'false';
  const isSourceVersion = `exists (from temp.staged as o where ${isLive('o')} and ${versions.sameKey('o', 't')} and ${versions.sameValues('o', 't')})`;
  // Which of two versions with one date came later is for the runs to have settled.
  const isAhead = `case when ${stored} is not distinct from ${source} then ${wasSeen} and (${isLost} or ${isSourceVersion}) else ${isLost} and coalesce(${stored} > ${source}, ${source} is null) end`;
  const stands = run.takesSnapshots
    ? 'false'
    : run.readsDatabase
      ? outlastsRead(run, versions)
      : plan.strategy === 'append'
        ? isLost
        : isAhead;
  const outlasts = run.readsDatabase
    ? `${source} is null and ${versions.dateOf('r')} is not null`
    : `coalesce(${versions.dateOf('r')} > ${source}, false) or ${wasSeen}`;
  const wasRemoved = state.has.removed
    ? `exists (from ${table.removed} as r where ${versions.sameKey('r', 's')} and (not r._marked or ${outlasts}))`
    : 'false';
  const fates = run.takesSnapshots ? PRESENT : [...PRESENT, Fate.skipped];
  const isPresent =
    plan.strategy === 'replace'
      ? 'false'
      : `exists (from temp.staged as o where ${hasFate('o', ...fates)} and ${versions.sameKey('o', 't')})`;
  const waits = plan.strategy === 'mirror' && staged.count(Fate.unkeyed) > 0;
  const key = versions.keyNames.join(', ');
  // Numbering the copies of a key sorts the whole table, and only a table changed by hand has any.
  const hasCopies = await session.count(`(select 1 from ${table.sql} having count(distinct hash(${key})) < count(*))`);
  const rows = `(select *, ${hasCopies ? `row_number() over (partition by ${key} order by _row)` : 1} as _copy from ${table.sql})`;
  await session.run(
    `create or replace temp table findings as
     select s._row, t._row as _stored, case when ${isSame} and s._fate = ${Fate.valid} and s._row + t._row is not null then 'same' end as finding
     from (from temp.staged as s where ${isUndecided('s')}) as s full join ${rows} as t on ${versions.sameKey('s', 't')} and t._copy = 1`,
  );
  // In a table of their own, DuckDB sees how few the others are.
  if ((await session.run('create or replace temp table unlike as from temp.findings where finding is null')) === 0)
    return;
  await session.run(
    `delete from temp.findings where finding is null;
     insert into temp.findings select p._row, p._stored, case
        when p._row is null then case when exists (from ${table.sql} as o where ${versions.sameKey('o', 't')} and o._row < t._row) then 'extra'
          when ${isPresent} or ${waits} then 'kept' when ${isLost} then 'gone' else 'extra' end
        when p._stored is null then if(s._fate = ${Fate.mark} or ${wasRemoved} or ${wasReplaced(run, staged)}, 'outdone', 'missing')
        when ${stands} then 'outdone' when s._fate = ${Fate.mark} then 'extra' else 'different' end
      from temp.unlike as p left join temp.staged as s using (_row) left join ${table.sql} as t on t._row = p._stored`,
  );
}

/** A row just read from a database replaces stored row `t`, unless it has no date, or has gone to review as a duplicate. */
function outlastsRead({ plan }: LoadRun, versions: Versions): string {
  if (plan.strategy === 'once') return 'true';
  if (plan.strategy === 'append') return `s._hash in (select _hash from ${trappedTable(plan.name)})`;
  return `${versions.dateOf('s')} is null and ${versions.dateOf('t')} is not null`;
}

/** With no key, rows pair up by their values. */
async function byValues(run: LoadRun, { staged, versions }: Comparison): Promise<void> {
  const values = `row(0, ${[...versions.compared, 0].join(', ')})`;
  const numbered = (from: string, order: string): string =>
    `(select *, ${values} as _values, row_number() over (partition by ${values} order by ${order}) as _copy from ${from})`;
  const isLost = lostOrigin(run, staged);
  await run.session
    .run(`create or replace temp table findings as select s._row, t._row as _stored, case when s._row is null then if(${isLost}, 'gone', 'extra')
      when t._row is not null then 'same' when ${wasReplaced(run, staged)} then 'outdone' else 'missing' end as finding
    from ${numbered(`temp.staged as s where ${isUndecided('s')}`, '_row')} as s
    full join ${numbered(`${run.table.sql} as t`, `${isLost}, _row`)} as t on s._values is not distinct from t._values and s._copy = t._copy`);
}

/** Whether stored row `t` came from a file that may no longer hold it. Under a snapshot, that is no excuse. */
function lostOrigin(run: LoadRun, { input }: Staged): string {
  const { deliveries, takesSnapshots, plan } = run;
  if (takesSnapshots) return 'false';
  if (plan.upstream && !isUpstreamAsRead(run)) return 't._delivery is not null';
  const loaded = new Set(
    input.deliveries
      .map((id) => deliveries.get(id))
      .filter((file) => plan.upstream !== undefined || !deliveries.added.includes(file) || file.rows > 0)
      .map(({ name }) => name),
  );
  const lost = deliveries.all.filter(({ id, name }) => !loaded.has(name) || deliveries.isOverwritten(id));
  return `coalesce(${oneOf(
    't._delivery',
    lost.map(({ id }) => id),
  )}, false)`;
}

/** Whether the source is a table that the last run read, and that has not changed since. */
function isUpstreamAsRead({ plan, others, previous }: LoadRun): boolean {
  const source = plan.upstream?.kind === 'table' ? others.get(plan.upstream.table) : undefined;
  return source !== undefined && plan.strategy !== 'once' && source.version === previous?.seen[source.name];
}

/** Under `replace by`, whether a later file, since gone, took the place of source row `s`'s group. */
function wasReplaced(run: LoadRun, staged: Staged): string {
  if (run.plan.strategy !== 'replace by') return 'false';
  const parts = `select ${storedPart(run, staged)} as part, max(_delivery) as last from ${run.table.sql} as t where ${lostOrigin(run, staged)} group by part`;
  return `exists (from (${parts}) where part = s._part and last > s._file)`;
}
