import { allOf, anyOf, oneOf } from '../../sql/compose';
import { identifier, literalList } from '../../sql/quote';
import { trappedTable } from '../../warehouse/trapped';
import { DUPLICATE_KEY, evaluate, type Recipe, valueName } from '../evaluate/evaluate';
import { Fate, type Flag, flagText } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { settingOf } from '../stage/input';
import { hasFate, type Staged } from '../stage/staged';
import { correctedAmong } from './corrections';
import { identified, keyText, knownDigests } from './describe';
import { corrected, keptInput } from './items';

/**
 * A row's `_standing`: it was `corrected` and no more, `approved`, or approved in a conflict, so that it `prevails` over
 * whatever else has its key.
 */
export const APPROVED = ['approved', 'prevails'];

/** Applies what reviewers have decided to the staged rows, whether they come for the first time or the hundredth. */
export async function honourDecisions(run: LoadRun, staged: Staged, recipe: Recipe): Promise<void> {
  const { session, plan, hasKey } = run;
  const decided = `(from ${trappedTable(plan.name)} where status in ('approved', 'rejected') or corrections is not null or closed_by is not null)`;
  // A row may pass by now, and must still get its correction or stay out. Fingerprints change with the way of reading.
  const otherwiseRead = run.deliveries.all.filter(({ reading }) => reading !== run.reading).map(({ id }) => id);
  const mayBeDecided = anyOf([
    `s._item in (select id from ${decided})`,
    `s._hash in (select _hash from ${decided})`,
    hasKey && otherwiseRead.length > 0
      ? `${keyText(run)} in (select key from ${decided} where ${oneOf('_delivery', otherwiseRead)})`
      : 'false',
  ]);
  const suspects = `from temp.staged as s where ${hasFate('s', Fate.trapped, Fate.unkeyed, Fate.failed)} or (${hasFate('s', Fate.valid, Fate.mark)} and ${mayBeDecided})`;
  const found = await session.run(
    `create or replace temp table judged as
     select s.*, d.status as _status, d.corrections as _corrections, d.closed_by as _closed_by, list_contains(d.rules, '${DUPLICATE_KEY}') as _was_duplicate
     from ${await identified(run, staged, suspects)} as s left join ${decided} as d on d.id = s._item
     where d.id is not null or ${keyText(run)} in (select key from ${decided})`,
  );
  if (found === 0) return;
  const rows = await withCorrections(run, staged, recipe);

  const { flags } = staged;
  const isRaised = (flag: Flag): string => `${flagText(flags, flag, 's.')} is not null`;
  const traps = flags.filter(({ action }) => action === 'trap');
  const isUncorrected = (flag: Flag): string =>
    `not list_has_any(coalesce(json_keys(s._corrections), []), ${literalList(flag.columns)}::varchar[])`;
  const isWaived = (flag: Flag): string => {
    if (flag.rule === DUPLICATE_KEY) return `s._status = 'approved'`;
    if (!flag.isRule) return 'false';
    return `${isUncorrected(flag)} and (s._status = 'approved' or list_has_any(p.waivers, ${knownDigests(staged, flag, isUncorrected(flag))}))`;
  };
  const stands = (flag: Flag): string =>
    `case when ${isRaised(flag)} then not coalesce(${isWaived(flag)}, false) else false end`;
  const digests = `flatten([${traps.map((flag) => `case when ${isRaised(flag)} then ${knownDigests(staged, flag, isUncorrected(flag))} end`).join(', ')}])`;
  const isRejected = `s._status = 'rejected' or case when s._status is distinct from 'approved' and p.rejections is not null
    then len(list_filter(p.rejections, lambda rejection: list_has_all(${digests}, rejection))) > 0 end`;
  const isClosed = `exists (from temp.judged as o where o._item = s._closed_by and (o._file = s._file or ${run.takesSnapshots}))`;
  const fate = `case when ${isRejected} then ${Fate.rejected} when ${isClosed} then ${Fate.closed}
    when s._fate = ${Fate.trapped} and ${allOf(traps.map((flag) => `not ${stands(flag)}`))} then ${Fate.valid} else s._fate end::utinyint`;
  const left = flags.map((flag) =>
    traps.includes(flag)
      ? `case when ${stands(flag)} then ${flagText(flags, flag, 's.')} end`
      : flagText(flags, flag, 's.'),
  );
  const standing = `case when s._status = 'approved' then if(s._was_duplicate, 'prevails', 'approved') when s._corrections is not null then 'corrected' end`;
  await staged.override(
    `select s.* exclude (_status, _corrections, _closed_by, _was_duplicate) replace (${fate} as _fate, [${left.join(', ')}] as _flags, ${standing} as _standing)
     from ${rows} as s left join (${precedents(decided)}) as p on p.key = ${keyText(run)}`,
  );
}

/** Whether an approval waives this entry of an item's `evidence`. */
export function isWaivable(entry: string): string {
  return `(${entry}.waivable and not list_has_any(${entry}."columns", coalesce(json_keys(corrections), [])))`;
}

/** By key: the evidence that approvals have waived, and that of each rejection. A corrected value sets no precedent. */
function precedents(decided: string): string {
  const waived = `list_filter(evidence, lambda e: ${isWaivable('e')})`;
  const digestsOf = (evidence: string): string => `list_transform(${evidence}, lambda e: e.digest)`;
  return `select key, flatten(list(${digestsOf(waived)}) filter (status = 'approved')) as waivers,
      list(${digestsOf('evidence')}) filter (status = 'rejected' and len(evidence) > 0) as rejections
    from ${decided} where key is not null group by key`;
}

/** The judged rows, with those that have corrections evaluated anew. */
async function withCorrections(run: LoadRun, staged: Staged, recipe: Recipe): Promise<string> {
  const { session } = run;
  const { deliveries, missing = [] } = staged.input;
  const isCorrected = `_corrections is not null and _status <> 'rejected'`;
  // Rules see the stored values of the columns that a file lacks, except where a reviewer gave one.
  const supplied = correctedAmong('_corrections', missing);
  const kinds = await session.rows<{ names: string[] }>(
    `select distinct ${supplied} as names from temp.judged where ${isCorrected}`,
  );
  if (kinds.length === 0) return 'temp.judged';
  const conflict = staged.flags.find(({ rule }) => rule === DUPLICATE_KEY) as Flag;
  const mended = [];
  for (const { names } of kinds) {
    const sql = `select _file as _delivery, _row as line, _hash, _item as id, ${corrected('_content', '_corrections')} as content, ${flagText(staged.flags, conflict)} is not null as is_duplicate
      from temp.judged where ${isCorrected} and ${supplied} = ${literalList(names)}::varchar[]`;
    const input = keptInput(run, { sql, deliveries, isCorrected: true });
    const setting = settingOf(run, { ...input, missing: missing.filter((name) => !names.includes(name)) });
    const evaluation = await evaluate(setting, recipe);
    const values = evaluation.columns.map(({ name }) => `c.${valueName(name)} as ${identifier(name)}`);
    mended.push(
      `select j.* replace (${[...values, 'c._fate as _fate', 'c._flags as _flags', 'c._part as _part'].join(', ')})
       from temp.judged as j join (${evaluation.sql}) as c on c._line = j._row`,
    );
  }
  await session.run(`create or replace temp table mended as ${mended.join(' union all ')}`);
  return `(from temp.judged where not (${isCorrected}) or _corrections is null union all from temp.mended)`;
}
