// The history keeps only changes, but a repeat matters too once a late version lands before it: that version ends there.
// So under `upsert` the load notes each time that a file spoke of a key, where its intervals may not show that.
import { isDated } from '../../analysis/paths';
import { anyOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { ownTable } from '../../warehouse/format';
import { trappedTable } from '../../warehouse/trapped';
import type { LoadRun } from '../load-run';

function sightingsTable(load: string): string {
  return ownTable(load, 'sightings');
}

function keyDigest({ schema }: LoadRun, row: string): string {
  return `md5_number_lower(to_json([${schema.key.map(({ name }) => `${row}.${identifier(name)}::varchar`).join(', ')}]))`;
}

/** `rows` have `_marked`; `own` and `fallback` are their times, and `sent` their delivery's place. `trapped` is how many of the batch are. */
export async function noteSightings(
  run: LoadRun,
  rows: string,
  { own, fallback, sent }: { own: string; fallback: string; sent: string },
  trapped: number,
): Promise<void> {
  const { session, plan, schema, state, number, deliveries } = run;
  const repeatsInTime = isDated(plan.source.path) || schema.untracked.includes(schema.date ?? '');
  // A reviewer may give a pending row the key and date of any version that came after it.
  const hasPending =
    own !== fallback && !run.readsDatabase && run.totalsBefore.pending + run.counts.trapped + trapped > 0;
  if (plan.strategy !== 'upsert' || !(repeatsInTime || plan.deleteWhen || hasPending)) return;
  const oldest = `least((select min(_delivery) from ${trappedTable(plan.name)} where status = 'pending'), ${literal(deliveries.added[0]?.id)})`;
  const matters = anyOf([String(repeatsInTime), 'r._marked', hasPending ? `r._delivery > ${oldest}` : 'false']);
  const table = sightingsTable(plan.name);
  if (!state.has.sightings)
    await session.run(
      `create table ${table} (_key ubigint, _at timestamp, _sent struct(day timestamp, delivery integer), _run integer)`,
    );
  state.has.sightings = true;
  const noted = await session.run(
    `insert into ${table} select ${keyDigest(run, 'r')}, ${own}, ${sent}, ${number} from (${rows}) as r where ${matters}`,
  );
  run.hasChanged ||= noted > 0;
}

/** The sightings of the keys in `rows`, with the key's columns: `_at` is when it held, and `_sent` its latest delivery. */
export function sightingsOf(run: LoadRun, rows: string): string {
  const key = run.schema.key.map(({ name }) => `k.${identifier(name)}`).join(', ');
  if (!run.state.has.sightings) return `select ${key}, k._at, null as _sent from ${rows} as k where false`;
  return `select ${key}, s._at, max(s._sent) as _sent from ${sightingsTable(run.plan.name)} as s
    join (select distinct ${key} from ${rows} as k) as k on s._key = ${keyDigest(run, 'k')} group by all`;
}
