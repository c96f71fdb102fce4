// The history keeps only changes, but a repeat matters too once a late version lands before it: that version ends there.
// So under `upsert` the load notes each time that a file spoke of a key, where its intervals may not show that.
import { isDated } from '../../analysis/paths';
import { identifier } from '../../sql/quote';
import { ownTable } from '../../warehouse/format';
import type { LoadRun } from '../load-run';

function sightingsTable(load: string): string {
  return ownTable(load, 'sightings');
}

function keyDigest({ schema }: LoadRun, row: string): string {
  return `md5_number_lower(to_json([${schema.key.map(({ name }) => `${row}.${identifier(name)}::varchar`).join(', ')}]))`;
}

/** `rows` have `_marked`; `own` and `fallback` are their times. */
export async function noteSightings(
  run: LoadRun,
  rows: string,
  { own, fallback }: { own: string; fallback: string },
): Promise<void> {
  const { session, plan, schema, state, number } = run;
  const repeatsInTime = isDated(plan.source.path) || schema.untracked.includes(schema.date ?? '');
  if (plan.strategy !== 'upsert' || !(repeatsInTime || plan.deleteWhen)) return;
  const table = sightingsTable(plan.name);
  if (!state.has.sightings)
    await session.run(`create table ${table} (_key ubigint, _at timestamp, _sent timestamp, _run integer)`);
  state.has.sightings = true;
  const noted = await session.run(
    `insert into ${table} select ${keyDigest(run, 'r')}, ${own}, ${fallback}, ${number} from (${rows}) as r where ${repeatsInTime} or r._marked`,
  );
  run.hasChanged ||= noted > 0;
}

/** The sightings of the keys in `rows`, with the key's columns: `_at` is when it held, and `_sent` the date of its newest file. */
export function sightingsOf(run: LoadRun, rows: string): string {
  const key = run.schema.key.map(({ name }) => `k.${identifier(name)}`).join(', ');
  if (!run.state.has.sightings) return `select ${key}, k._at, k._at as _sent from ${rows} as k where false`;
  return `select ${key}, s._at, max(s._sent) as _sent from ${sightingsTable(run.plan.name)} as s
    join (select distinct ${key} from ${rows} as k) as k on s._key = ${keyDigest(run, 'k')} group by all`;
}
