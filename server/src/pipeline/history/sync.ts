import { allOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { familyOf } from '../../sql/types';
import type { LoadRun } from '../load-run';
import { sightingsOf } from './sightings';
import { alignHistory, historyTable } from './table';

/** Queries with the table's columns, `_row` and `_delivery`. */
export interface Movements {
  /** Rows that are now current. */
  arrived?: string;
  /** Rows whose keys have left the table. They also have `_left_at`, where more is known of that than the run's start. */
  left?: string;
  /** Versions that lost to a newer one. They also have `_marked`, for a delete mark. */
  late?: string;
  /** Whether the arrived rows mend their current versions, rather than follow them. */
  isCorrection?: boolean;
}

function runStart({ request }: LoadRun): string {
  return `${literal(request.identity.startedAt.toISOString())}::timestamp`;
}

/** When a version of row `r` counts from, and when it counts from if its date will not do. `sent` orders deliveries. */
export function timesOf(run: LoadRun): { own: string; fallback: string; sent: string } {
  const { schema, table, deliveries } = run;
  const dated = deliveries.all.filter(({ fileDate }) => fileDate !== null).map(({ id }) => id);
  const fileDate =
    dated.length > 0
      ? `case when r._delivery >= ${Math.min(...dated)} then ${deliveries.lookUp('r._delivery', dated, (delivery) => delivery.fileDate)} end::timestamp`
      : 'null';
  const fallback = `coalesce(${fileDate}, ${runStart(run)})`;
  const hasTime =
    schema.date !== undefined && familyOf(table.typeOf(schema.date)?.replace(/_N?M?S$/, '') ?? '') === 'moment';
  return {
    own: hasTime ? `coalesce(r.${identifier(schema.date ?? '')}::timestamp, ${fallback})` : fallback,
    fallback,
    sent: `{day: coalesce(${fileDate}, '-infinity'::timestamp), delivery: r._delivery}`,
  };
}

/** Makes the history's current versions those of the table, however they came to differ. */
export async function syncWholeHistory(run: LoadRun, isCorrection = false): Promise<void> {
  if (!run.plan.keepsHistory) return;
  const types = await alignHistory(run);
  const same = (names: string[]): string =>
    allOf(names.map((name) => `h.${identifier(name)} is not distinct from t.${identifier(name)}::${types.get(name)}`));
  const current = `(from ${historyTable(run.plan.name)} where valid_to is null) as h`;
  await syncHistory(run, {
    arrived: `select t.* from ${run.table.sql} as t anti join ${current} on ${same(run.table.names)}`,
    left: `select h.*, null::integer as _delivery, null::timestamp as _left_at from ${current} anti join ${run.table.sql} as t on ${same(run.schema.key.map(({ name }) => name))}`,
    isCorrection,
  });
}

/** Puts versions in their places. The keys concerned get their intervals worked out anew, from all that is known of them. */
export async function syncHistory(run: LoadRun, { arrived, left, late, isCorrection }: Movements): Promise<void> {
  const { session, schema, plan, table, number } = run;
  if (!plan.keepsHistory) return;
  const types = await alignHistory(run);
  const history = historyTable(plan.name);
  const names = table.names.map(identifier);
  const values = table.names
    .map((name) => `r.${identifier(name)}::${types.get(name)} as ${identifier(name)}`)
    .join(', ');
  const key = schema.key.map(({ name }) => identifier(name));

  const { own, fallback, sent } = timesOf(run);
  const moves = (from: string | undefined, rank: number, isGap: string, at: string): string[] =>
    from
      ? [
          `select ${values}, r._row, ${rank} as _rank, ${isGap} as _is_gap, ${at} as _at, ${fallback} as _fallback, ${sent} as _sent from (${from}) as r`,
        ]
      : [];
  const tombstones =
    late && run.state.has.removed
      ? `from ${table.removed} as r semi join (${late}) as l on ${schema.sameKey('r', 'l')} where r._marked`
      : undefined;
  const all = [
    ...moves(arrived, Rank.current, 'false', own),
    ...moves(left, Rank.current, 'true', `coalesce(r._left_at, ${runStart(run)})`),
    ...moves(late, Rank.late, 'r._marked', own),
    ...moves(tombstones, Rank.gap, 'true', own),
  ];
  const insert = `insert into ${history} (${names.join(', ')}, _row, valid_from, valid_to, _run)`;

  // Most keys have no past, and need no more than a row.
  const isFirst = !late && !left && (await session.count(`(from ${history} limit 1)`)) === 0;
  if (!isFirst && (await session.run(`create or replace temp table moves as ${all.join(' union all ')}`)) === 0) return;
  run.hasChanged = true;
  if (isFirst)
    return void (await session.run(
      `${insert} select ${names.join(', ')}, _row, _at, null, ${number} from (${all.join('')})`,
    ));
  await session.run(
    `create or replace temp table past as select h.* from ${history} as h semi join temp.moves as m on ${schema.sameKey('h', 'm')}`,
  );
  const known = `(select ${key.join(', ')} from temp.past union select ${key.join(', ')} from temp.moves where _rank <> ${Rank.current})`;
  await session.run(
    `${insert} select ${names.join(', ')}, _row, _at, null, ${number} from temp.moves as m anti join ${known} as k on ${schema.sameKey('m', 'k')} where not _is_gap`,
  );

  await session.run(
    `create or replace temp table intervals as ${intervalsSql(run, `(from temp.moves as m semi join ${known} as k on ${schema.sameKey('m', 'k')})`, isCorrection)}`,
  );
  const stands = `i._rank = ${Rank.past} and i._row = p._row and i._at = p.valid_from and i._until is not distinct from p.valid_to`;
  const gone = `select p.* from temp.past as p anti join temp.intervals as i on ${stands}`;
  await run.journal.keep('history', gone);
  await session.run(
    `delete from ${history} as h using (${gone}) as g where h._row = g._row and h.valid_from = g.valid_from`,
  );
  await session.run(
    `${insert} select ${names.map((name) => `i.${name}`).join(', ')}, i._row, i._at, i._until, ${number} from temp.intervals as i anti join temp.past as p on ${stands}`,
  );
}

/** Of two things that happen to a key at one moment, the higher stands. A late version replaces any but the last, unless that came in a newer file. */
const Rank = { late: 0, gap: 1, past: 2, current: 3 } as const;

function intervalsSql(
  run: LoadRun,
  moves: string,

  isCorrection = false,
): string {
  const { schema, table, plan } = run;
  const names = table.names.map(identifier).join(', ');
  const key = schema.key.map(({ name }) => identifier(name)).join(', ');
  const tracked = table.names.filter((name) => !schema.untracked.includes(name)).map(identifier);
  const isKey = (name: string): boolean => schema.key.some((part) => part.name === name);
  const sightedValues = table.names.map((name) => `${isKey(name) ? 's' : 'p'}.${identifier(name)}`).join(', ');
  // What is current must come last. Under `upsert` a version of the same time takes the earlier one's place.
  const mayTie = plan.strategy === 'upsert' ? 'true' : 'l._reached > l._started';
  const currentAt = `case when l._reached is null then m._at when ${isCorrection} and l._is_open and not m._is_gap then l._started
    when m._at > l._reached or (m._at = l._reached and ${mayTie}) then m._at
    when m._fallback > l._reached and not m._is_gap then m._fallback else greatest(${runStart(run)}, l._reached) end`;
  return `with last as (
      select ${key}, max(valid_from) as _started, max(coalesce(valid_to, valid_from)) as _reached, bool_or(valid_to is null) as _is_open from temp.past group by ${key}),
    moved as (
      select m.* replace (if(m._rank = ${Rank.current}, ${currentAt}, m._at) as _at) from ${moves} as m left join last as l on ${schema.sameKey('m', 'l')}),
    sighted as (
      from (${sightingsOf(run, `(from moved where _rank = ${Rank.late})`)}) as s
      anti join (from moved where _rank = ${Rank.current}) as m on ${schema.sameKey('s', 'm')} and s._at >= m._at),
    events as (
      select ${names}, _row, ${Rank.past} as _rank, false as _is_gap, valid_from as _at, null as _sent from temp.past
      union all select ${names}, _row, ${Rank.gap}, true, valid_to, null from temp.past where valid_to is not null
      union all select ${sightedValues}, p._row, if(p._row is null, ${Rank.gap}, ${Rank.past}), p._row is null, s._at, s._sent
        from sighted as s left join temp.past as p on ${schema.sameKey('s', 'p')} and s._at >= p.valid_from and s._at < coalesce(p.valid_to, 'infinity')
      union all select ${names}, _row, _rank, _is_gap, _at, if(_rank = ${Rank.late}, _sent, null) from moved),
    placed as (
      select *, _rank = ${Rank.late} and _sent >= max(_sent) over (partition by ${key}, _at) as _replaces
      from events qualify _rank >= ${Rank.gap} or _at < max(_at) filter (_rank > ${Rank.late}) over (partition by ${key})),
    single as (
      select *, case when not _is_gap then row(0, ${[...tracked, 0].join(', ')}) end as _content from placed
      qualify row_number() over (partition by ${key}, _at order by _rank = ${Rank.current} desc, _replaces desc, _rank desc, _row desc) = 1),
    changes as (from single qualify _content is distinct from lag(_content) over (partition by ${key} order by _at))
    from (select *, lead(_at) over (partition by ${key} order by _at) as _until from changes) where not _is_gap`;
}
