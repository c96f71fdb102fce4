import { expressionSql } from '../../sql/expression';
import { identifier } from '../../sql/quote';
import { type Expression, referencesIn } from '../../syntax/expression';
import { runRecycling } from '../../warehouse/recycling';
import { EngineError } from '../../warehouse/session';
import { nameOf } from '../columns/uses';
import { partSql } from '../evaluate/evaluate';
import { Fate, PRESENT } from '../evaluate/flags';
import { heldTable } from '../intake/held';
import type { LoadRun } from '../load-run';
import { settingOf } from '../stage/input';
import { hasFate, type Staged } from '../stage/staged';
import { wasHeeded } from './unheeded';
import type { Versions } from './versions';

/** Where a stored version is: in the table, out of it for want of a listed key, or deleted by a mark. */
export const StoredIn = { table: 0, unlisted: 1, marked: 2 } as const;

/**
 * Copies the stored rows that the staged ones can affect to `temp.stored`, so that the table is read once. `_at_stake` says
 * whether a row goes unless a staged one matches it. `whole` picks the rows that a snapshot speaks for.
 */
export async function fetchStored(
  run: LoadRun,
  staged: Staged,
  versions: Versions,
  whole: string | undefined,
): Promise<number> {
  const { table, session, plan } = run;
  const keys = `(select ${versions.keyOf('s')} from temp.staged as s where ${hasFate('s', ...PRESENT)})`;
  const byKey = (from: string): string =>
    run.hasKey ? `${from} as t semi join ${keys} as s on ${versions.sameKey('s', 't')}` : `${from} as t where false`;
  const part = plan.strategy === 'replace by' ? storedPart(run, staged) : 'null';
  const select = (place: string | number, atStake: boolean, from: string): string =>
    `select ${table.columnList}, ${place} as _place, ${atStake} as _at_stake, ${part}::varchar as _part from ${from}`;

  const selects = [];
  if (whole === undefined) {
    selects.push(select(StoredIn.table, false, byKey(table.sql)));
  } else if (plan.strategy === 'replace by') {
    const isInGroup = `${part} in (select _part from temp.parts)`;
    selects.push(select(StoredIn.table, true, `${table.sql} as t where ${isInGroup}`));
    selects.push(select(StoredIn.table, false, `(select t.* from ${byKey(table.sql)}) as t where not ${isInGroup}`));
  } else {
    selects.push(select(StoredIn.table, true, `${table.sql} as t where ${whole}`));
  }
  if (run.state.has.removed && plan.strategy === 'upsert') {
    selects.push(select(`if(_marked, ${StoredIn.marked}, ${StoredIn.unlisted})`, false, byKey(table.removed)));
  }
  const statement = `create or replace temp table stored as ${selects.join('\nunion all ')}`;
  const picksFew = whole !== 'true' && !run.group && table.dwarfs(staged.read);
  if (!picksFew || run.lessons.needsMemory) return session.run(statement);
  return runRecycling(session, statement, table.names.length).catch((error: unknown) => {
    if (!(error instanceof EngineError && error.detail.startsWith('Out of Memory'))) throw error;
    return run.startAgainWith((lessons) => (lessons.needsMemory = true));
  });
}

/**
 * A stored row is as recent as the last file that repeated it, though it was not written again. That matters only to rows
 * that may be older than that: those of a late file, and those from review.
 */
export function confirmedDelivery(run: LoadRun, versions: Versions, row: string, isFromReview: boolean): string {
  const { deliveries, plan, state } = run;
  if (!state.has.held || !(versions.hasLateFiles || isFromReview)) return `${row}._delivery`;
  // A file that changed repeats only the rows that it did not hold before.
  const earlier = (plan.strategy === 'replace by' ? [] : deliveries.all).flatMap((now) => {
    const before = deliveries.historyOf('rows', now).findLast(({ id, rows }) => id < now.id && rows > 0);
    return before ? `(${now.id}, ${before.id})` : [];
  });
  const copies = `select _hash, _delivery, count(*) as n from ${heldTable(run)} where _hash in (select _hash from temp.stored) group by all`;
  const repeats = `(with copies as (${copies})
    select c._hash, c._delivery, ${versions.arrival('c._delivery')} as place from copies as c
    left join (values ${['(null, null)', ...earlier].join(', ')}) as e(now, before) on e.now = c._delivery
    left join copies as b on b._hash = c._hash and b._delivery = e.before
    where c.n > coalesce(b.n, 0) and ${wasHeeded(run, 'c')} and (${isFromReview} or c._delivery not in (select _file from temp.staged)))`;
  return `coalesce((select arg_max(h._delivery, h.place) from ${repeats} as h where h._hash = ${row}._hash and h._delivery >= ${row}._delivery), ${row}._delivery)`;
}

/** The groups that the staged files hold, each with the last file that does. A skipped row holds none. */
export async function listParts(run: LoadRun, staged: Staged): Promise<void> {
  // A group that goes by the file alone is held by a file with no rows too.
  const isOfFile = run.plan.replaceBy.flatMap(referencesIn).every((reference) => !run.schema.find(nameOf(reference)));
  const holders = isOfFile
    ? `select ${storedPart(run, staged)} as _part, _delivery as _file from unnest([${staged.input.deliveries.join(', ')}]) as t(_delivery)`
    : `from temp.staged as s where _part is not null and ${hasFate('s', ...PRESENT, Fate.unkeyed)}`;
  await run.session.run(
    `create or replace temp table parts as select _part, max(_file) as _file from (${holders}) group by _part`,
  );
}

/** A stored row's group, worked out afresh: its text follows the column's type, which may have widened. */
export function storedPart(run: LoadRun, staged: Staged): string {
  return partSql(overStored(run, staged, run.plan.replaceBy, 't', 't._delivery'));
}

/** Expressions over the final values of `row`, which is staged or stored. `delivery` is SQL for its delivery. */
export function overStored(
  run: LoadRun,
  { input }: Staged,
  expressions: Expression[],
  row: string,
  delivery: string,
): string[] {
  const { ofFile } = settingOf(run, { ...input, deliveries: run.deliveries.all.map(({ id }) => id) }, delivery);
  const resolve = (node: Expression): string | undefined => {
    if (node.kind !== 'reference') return undefined;
    const column = run.schema.find(nameOf(node));
    if (!column) return ofFile.get(nameOf(node).replace(/^file_?/, 'file_'))?.sql;
    return column.type && `${row}.${identifier(column.name)}`;
  };
  return expressions.map((expression) => `try(${expressionSql(expression, resolve)})`);
}
