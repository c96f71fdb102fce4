import { linesOfStart } from '../../sources/bytes';
import { oneOf } from '../../sql/compose';
import { literal } from '../../sql/quote';
import { definitionsOf } from '../../warehouse/definitions';
import type { Delivery } from '../../warehouse/deliveries';
import { ownTable } from '../../warehouse/format';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import type { Staged } from '../stage/staged';
import { loadedRows } from './growth';

/** A file that has come again, with what it held last. */
export interface Resent {
  now: Delivery;
  before: Delivery;
}

const HELD_COLUMNS = [
  { name: '_delivery', type: 'INTEGER' },
  { name: '_hash', type: 'UBIGINT' },
];
const IS_DATA = `_fate not in (${Fate.aside}, ${Fate.blank})`;

/** A fingerprint for each row of each file, in order. A file's old content is gone by the time that it is needed. */
export function heldTable(run: LoadRun): string {
  return ownTable(run.plan.name, 'held');
}

/** Notes what the staged files hold, and leaves in the stage only what they add. */
export async function keepWhatIsNew(run: LoadRun, staged: Staged): Promise<void> {
  const { session, state, deliveries, plan } = run;
  const held = heldTable(run);
  if (!state.has.held) await session.run(`create table ${held} (${definitionsOf(HELD_COLUMNS, ['_hash'])})`);
  state.has.held = true;
  await session.run(`insert into ${held} select _file, _hash from temp.staged where ${IS_DATA}`);

  const files = staged.input.deliveries.map((id) => deliveries.get(id));
  for (const [id, rows] of staged.rowsByDelivery) deliveries.get(id).rows = rows;
  const resent = files.flatMap((now): Resent[] => {
    const before = deliveries.historyOf('rows', now).findLast(({ rows }) => rows > 0);
    return before ? [{ now, before }] : [];
  });
  const shared = await compare(run, resent);
  // Rows that other clauses or types have read may have other fingerprints, so the bytes must show whether such a file only grew.
  const grown = new Map<Delivery, number>();
  for (const { now, before } of plan.upstream
    ? []
    : resent.filter(({ now, before }) => now.reading !== before.reading || (run.options.full && now.overwrites))) {
    const lines = await linesOfStart(deliveries.fileOf(now), before);
    if (lines !== undefined) grown.set(Object.assign(now, { overwrites: false }), lines);
  }
  // Under a changed spec, another load's rows are all evaluated again.
  const known = run.options.full || (plan.upstream && run.hasSpecChanged && run.hasKey) ? [] : resent;
  if (plan.strategy === 'replace by' || plan.strategy === 'once') return;
  const drops = known.flatMap(({ now }) =>
    grown.has(now) ? `select _row from temp.staged where _file = ${now.id} and _line <= ${grown.get(now)}` : [],
  );
  const loaded = [...(run.options.full ? [] : deliveries.earlier), ...deliveries.added];
  if (!run.hasKey && !plan.upstream)
    drops.push(...(await loadedRows(run, { resent: known, shared, grown: new Set(grown.keys()), loaded })));
  else if (known.some(({ now }) => shared.get(now))) drops.push(heldBefore(known));
  if (drops.length > 0) await staged.drop(drops.join(' union all '));
}

/** How many rows each file shares with its earlier content. Leaves them, by fingerprint, in `temp.shared`. */
async function compare(run: LoadRun, resent: Resent[]): Promise<Map<Delivery, number>> {
  if (resent.length === 0) return new Map();
  const pairs = resent.flatMap(({ now, before }) => [`(${now.id}, ${now.id})`, `(${before.id}, ${now.id})`]);
  await run.session.run(
    `create or replace temp table shared as
     select _file, _hash, count(*) filter (_delivery <> _file) as before, count(*) filter (_delivery = _file) as now
     from ${heldTable(run)} join (values ${pairs.join(', ')}) as pairs(_delivery, _file) using (_delivery)
     group by _file, _hash having before > 0 and now > 0`,
  );
  const sums = await run.session.rows<{ file: number; rows: number }>(
    'select _file as file, sum(least(before, now))::bigint as "rows" from temp.shared group by _file',
  );
  const byFile = new Map(sums.map(({ file, rows }) => [file, rows]));
  for (const { now, before } of resent) now.overwrites = (byFile.get(now.id) ?? 0) < before.rows;
  return new Map(resent.map(({ now }) => [now, byFile.get(now.id) ?? 0]));
}

/** A row that comes more often than before is new from there on: a log may go back to an earlier value. */
function heldBefore(resent: Resent[]): string {
  const rows = `temp.staged join temp.shared using (_file, _hash) where ${oneOf(
    '_file',
    resent.map(({ now }) => now.id),
  )}`;
  return `select _row from ${rows} and now <= before
    union all select _row from ${rows} and now > before qualify row_number() over (partition by _file, _hash order by _row) <= before`;
}

/** Forgets the contents that were replaced before the oldest run that can still be undone. */
export async function pruneHeld(run: LoadRun, oldestRun: number): Promise<void> {
  for (const purpose of (['held', 'unheeded'] as const).filter((purpose) => run.state.has[purpose]))
    await run.session.run(
      `delete from ${ownTable(run.plan.name, purpose)} where _delivery in (
       select id from _loadspec.deliveries where load = ${literal(run.plan.name)} and role = 'rows' and _run < ${oldestRun} and "rows" > 0
       qualify id < max(id) over (partition by name))`,
    );
}
