import { anyOf, lookUp, oneOf } from '../../sql/compose';
import { identifier, literal, literalList } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import { trappedTable } from '../../warehouse/trapped';
import { confirmedDelivery } from '../changes/stored';
import { isLive, LOSING, rowsWith } from '../changes/verdicts';
import type { Versions } from '../changes/versions';
import { nameOf } from '../columns/uses';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';

export interface Closing {
  versions: Versions;
  /** `whole` rows speak for the table, or for their groups; `pending` ones are the items themselves. */
  kind: 'whole' | 'more' | 'pending';
  /** Whether `temp.caught` has this batch's trapped rows. */
  hasCaught: boolean;
  /** Whether any of those is in conflict with another row. */
  hasDuplicates: boolean;
  deliveries: number[];
  /** Where a snapshot was staged only in part, a condition on the items `i` that it speaks for. */
  items?: string;
}

/** Closes the pending items that the batch has settled, and gives how many rows that released. */
export async function closeSettled(run: LoadRun, closing: Closing): Promise<number> {
  const { session, plan } = run;
  const items = trappedTable(plan.name);
  const pending = `(from ${items} where status = 'pending')`;
  const notCaught = closing.hasCaught ? 'i.id not in (select id from temp.caught)' : 'true';
  const winners = `temp.staged as s where ${isLive('s')} and s._row not in ${rowsWith(LOSING)}`;
  // An earlier batch of this run may have trapped the row too. A backfill has all versions of a key in one group.
  const hadItems = run.totalsBefore.pending > 0 || (run.traps.size > 0 && !run.group);
  // With no key, a passing row under `append` is a further row, and not the pending one.
  const isSameRow = hadItems && (run.hasKey || closing.kind === 'whole' || run.options.full);
  const passes =
    closing.kind === 'pending'
      ? `i.id in (select s._item from ${winners})`
      : isSameRow
        ? anyOf([`i._hash in (select s._hash from ${winners})`, isSameLine(run, closing, winners)])
        : 'false';
  const isRejected = run.state.has.decisions
    ? `i.id in (select _item from temp.staged where _fate = ${Fate.rejected})`
    : 'false';
  const found = await session.run(
    `create or replace temp table closing as select id, status, ${run.hasKey ? '1' : 'occurrences'} as "rows" from (
       select i.id, i.occurrences, case when ${isRejected} then 'rejected' when ${notCaught} and ${passes} then 'released'
         when ${anyOf([isGone(run, closing, notCaught), run.hasKey ? `i.id in (${outdated(run, closing, pending)})` : 'false'])} then 'superseded' end as status
       from ${pending} as i) where status is not null`,
  );
  if (found === 0) return 0;
  await run.journal.keep('trapped', `from ${items} where id in (select id from temp.closing)`);
  await session.run(
    `update ${items} as i set status = c.status, _run = ${run.number} from temp.closing as c where c.id = i.id`,
  );
  run.hasChanged = true;
  const [released] = await session.rows<{ rows: number }>(
    `select coalesce(sum("rows"), 0)::bigint as "rows" from temp.closing where status = 'released'`,
  );
  return released?.rows ?? 0;
}

/** A rebuild may read a row's values otherwise, but a file that has kept its size has the row on the same line. */
function isSameLine({ deliveries, options, plan }: LoadRun, closing: Closing, winners: string): string {
  const pairs = (options.full && !plan.upstream ? closing.deliveries : []).flatMap((id) => {
    const [now, before] = [deliveries.get(id), deliveries.historyOf('rows', deliveries.get(id)).at(-1)];
    return before?.size === now.size ? [[id, String(before.id)] as const] : [];
  });
  const before = `case when ${oneOf(
    's._file',
    pairs.map(([id]) => id),
  )} then ${lookUp('s._file', pairs)} end`;
  return pairs.length > 0 ? `exists (from ${winners} and ${before} = i._delivery and s._line = i.line)` : 'false';
}

/** An item whose row has left the source, or is now skipped. */
function isGone(run: LoadRun, { kind, deliveries, items = 'true' }: Closing, notCaught: string): string {
  if (kind === 'pending') return `(${notCaught} and i.id in (select _item from temp.staged))`;
  if (run.takesSnapshots) return kind === 'whole' ? `(${notCaught} and ${items})` : 'false';
  const rebuilt = run.options.full
    ? deliveries
        .flatMap((id) => run.deliveries.historyOf('rows', run.deliveries.get(id)))
        .filter(({ id }) => !run.deliveries.isOverwritten(id))
    : [];
  const wasReadAgain = oneOf(
    'i._delivery',
    rebuilt.map(({ id }) => id),
  );
  if (run.plan.strategy !== 'replace by')
    return wasReadAgain === 'false' ? 'false' : `(${notCaught} and ${wasReadAgain})`;
  // A row whose group cannot be read goes when its own file is sent again.
  const resent = deliveries
    .flatMap((id) => run.deliveries.historyOf('rows', run.deliveries.get(id)))
    .map(({ id }) => id);
  return anyOf([
    `i._delivery < (select p._file from temp.parts as p where p._part = i.part)`,
    `(i.part is null and ${oneOf('i._delivery', resent)})`,
  ]);
}

/** For an item with no date: whether that is because one could not be read or worked out, or is what it was trapped for. */
function isDateInDoubt({ schema }: LoadRun): string {
  if (schema.date === undefined) return 'false';
  const inputs = schema.stepsFor([schema.date]).flatMap((step) => schema.inputsOfStep(step));
  const origins = [schema.date, ...inputs.map((reference) => schema.nameOf(nameOf(reference)))];
  return `(date is not null or list_has_any(offending, ${literalList(origins)}) or list_contains(rules, ${literal(`error_${schema.date}`)}))`;
}

/** The items whose key has a newer valid version. */
function outdated(run: LoadRun, { versions, kind, hasCaught, hasDuplicates }: Closing, pending: string): string {
  const { schema, table, plan } = run;
  const typed = (sql: string, name: string): string =>
    `try_cast(${sql} as ${table.typeOf(name) ?? TEXT}) as ${identifier(name)}`;
  const parts = schema.key.map(({ name }, index) => typed(`key[${index + 1}]`, name));
  const date =
    schema.date === undefined || versions.keyNames.includes(identifier(schema.date))
      ? []
      : [typed('date', schema.date)];
  // An item that a database merely gives again keeps its delivery, though it is as recent as this read.
  const arrived =
    run.readsDatabase && hasCaught
      ? 'coalesce((select c._delivery from temp.caught as c where c.id = p.id), _delivery)'
      : '_delivery';
  const items = `(select id as _id, ${arrived} as _delivery, ${isDateInDoubt(run)} as _is_in_doubt, ${[...parts, ...date].join(', ')} from ${pending} as p where key is not null)`;

  const { onlyAdds } = run;
  const version = (row: string, delivery: string): string =>
    `${versions.keyOf(row)}, ${versions.dateOf(row)} as _date, ${delivery} as _delivery`;
  const valid = [
    `select ${version('s', 's._file')} from temp.staged as s where ${isLive('s')} and s._row not in ${rowsWith(onlyAdds ? [...LOSING, 'unchanged'] : ['duplicate'])}
       ${hasDuplicates ? `and not ${versions.isCopyInConflict('s')}` : ''}`,
  ];
  // What a snapshot finds stored is older than all of it. Under `append` a row that meets a stored one is for review.
  if (kind !== 'whole' && plan.strategy !== 'mirror' && !onlyAdds)
    valid.push(
      `select ${version('t', confirmedDelivery(run, versions, 't', kind === 'pending'))} from temp.stored as t`,
    );

  const [other, item] = [{ date: 'v._date', delivery: 'v._delivery' }, versions.stored('i')];
  // A row that waits for its date to be mended is not taken for old: only a later delivery settles it.
  const isLater = versions.cameLater(other, item);
  const isNewer = onlyAdds
    ? isLater
    : `if(${item.date} is null and i._is_in_doubt, ${isLater}, ${versions.isNewer(other, item)})`;
  return `select i._id from ${items} as i join (${valid.join(' union all ')}) as v on ${versions.sameKey('v', 'i')} where ${isNewer}`;
}
