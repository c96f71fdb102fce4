import { Failure } from '../failure';
import { keySignature, respec } from '../pipeline/columns/respec';
import { Schema } from '../pipeline/columns/schema';
import { DUPLICATE_KEY } from '../pipeline/evaluate/evaluate';
import { changedLinks } from '../pipeline/links/touched';
import type { LoadRun } from '../pipeline/load-run';
import { corrected } from '../pipeline/traps/items';
import { recheckItems } from '../pipeline/traps/recheck';
import type { DecisionReport } from '../protocol';
import { literal } from '../sql/quote';
import { trappedTable } from '../warehouse/trapped';

export type Outcome = Pick<DecisionReport, 'approved' | 'rejected' | 'superseded' | 'failed' | 'problems'>;

export function stillPending(rules: string[], problems: string): string {
  const wayOut = rules.includes(DUPLICATE_KEY)
    ? '. To choose this row, approve it again by id or in a new workbook.'
    : '';
  return `It stays pending, trapped by ${rules.join(', ')}: ${problems}${wayOut}`;
}

/**
 * Applies the decisions of a query with `id`, `verdict`, `corrections`, `note` and `decided_by`. It only marks the items: the
 * pipeline then honours the marks, just as it will in every later run. At most `mostProblems` are listed.
 */
export async function applyDecisions(run: LoadRun, decisions: string, mostProblems: number): Promise<Outcome> {
  const { session, journal, plan, number } = run;
  keepToLastSpec(run);
  const items = trappedTable(plan.name);
  // Of rows that are in conflict, one can be approved.
  const isConflict = `i.status = 'pending' and list_contains(i.rules, '${DUPLICATE_KEY}')`;
  await session.run(
    `create or replace temp table deciding as
     select d.*, i.status as was, i.key, i._delivery, i.date, d.verdict = 'approve' and ${isConflict} as settles,
       settles and count(*) filter (settles) over (partition by i.key, i._delivery, i.date) > 1 as has_rival
     from (${decisions}) as d join ${items} as i using (id)`,
  );
  const isDecided = 'id in (select id from temp.deciding where not has_rival)';
  await journal.keep('trapped', `from ${items} where ${isDecided}`);
  run.hasChanged =
    0 <
    (await session.run(
      `update ${items} as i set status = if(d.verdict = 'approve', 'approved', 'rejected'), corrections = d.corrections, note = d.note,
       decided_by = d.decided_by, closed_by = null, _run = ${number} from temp.deciding as d where d.id = i.id and not d.has_rival`,
    ));
  run.state.has.decisions = true;

  const rowsBefore = run.table.rows;
  await recheckItems(run, `status = 'approved' and id in (select id from temp.deciding where was = 'pending')`);
  const superseded = run.outdated;
  await closeRivals(run);
  // A decision may cover other versions of its key.
  await recheckItems(
    run,
    `status = 'pending' and key in (select key from temp.deciding) and id not in (select id from temp.deciding)`,
  );
  if (plan.keysFrom && run.table.hasChanged) run.state.has.approvalsToList = true;
  // These rows have seen a version of a linked table that the others have not, so its journal no longer tells what is due.
  for (const { table } of changedLinks(run)) run.state.seen[table] = '';
  run.counts.deleted = Math.max(run.counts.deleted, rowsBefore - run.table.rows);

  const after = `(select i.*, d.verdict, d.has_rival from temp.deciding as d join ${items} as i using (id))`;
  await session.run(
    `insert into _loadspec.decisions select ${literal(plan.name)}, id, verdict, status <> 'pending', decided_by,
       ${literal(run.request.identity.startedAt.toISOString())}, note, content, ${corrected('content', 'corrections')}, ${number} from ${after} where not has_rival`,
  );
  const [counts] = await session.rows<Omit<Outcome, 'superseded' | 'problems'>>(
    `select count(*) filter (status = 'approved') as approved, count(*) filter (status = 'rejected') as rejected,
       count(*) filter (status not in ('approved', 'rejected')) as failed from ${after}`,
  );
  const failed = await session.rows<{
    id: string;
    status: string;
    rules: string[];
    problems: string;
    has_rival: boolean;
  }>(
    `select id, status, rules, problems, has_rival from ${after} where status not in ('approved', 'rejected') order by _delivery, line limit ${mostProblems}`,
  );
  // Nothing is waived for a row that stays pending, so it gets back every rule that it breaks.
  if (failed.length > 0)
    await recheckItems(run, `status = 'pending' and id in (select id from temp.deciding where not has_rival)`);
  // The conflict is a new question, so the row is due for a workbook again.
  if (failed.some(({ rules }) => rules.includes(DUPLICATE_KEY)))
    await session.run(
      `delete from _loadspec.exports where load = ${literal(plan.name)} and review_id in (
         select id from temp.deciding as d join ${items} as i using (id) where not d.settles and ${isConflict})`,
    );
  const rivalry = 'It is in conflict with another row that is approved with it. Approve just one row of the key.';
  return {
    ...(counts as Outcome),
    superseded,
    problems: failed.map(({ id, status, rules, problems, has_rival }) => ({
      id,
      message: has_rival
        ? rivalry
        : status === 'pending'
          ? stillPending(rules, problems)
          : `It does not pass (${problems}), and is now superseded, since its key has a newer version.`,
    })),
  };
}

/** The rows that an approved one was in conflict with lose to it, now and whenever they come with it again. */
async function closeRivals({ session, journal, plan, number, takesSnapshots }: LoadRun): Promise<void> {
  const items = trappedTable(plan.name);
  const found = await session.run(
    `create or replace temp table rivals as select i.id, min(d.id) as winner from ${items} as i
     join temp.deciding as d on d.settles and d.key = i.key and d.date is not distinct from i.date and (d._delivery = i._delivery or ${takesSnapshots})
     where d.id in (select id from ${items} where status = 'approved') and list_contains(i.rules, '${DUPLICATE_KEY}')
       and (i.status = 'pending' or (i.status = 'superseded' and i._run = ${number})) group by i.id`,
  );
  if (found === 0) return;
  await journal.keep('trapped', `from ${items} where id in (select id from temp.rivals)`);
  await session.run(
    `update ${items} as i set status = 'superseded', closed_by = r.winner, _run = ${number} from temp.rivals as r where r.id = i.id`,
  );
}

/** A changed spec is for the next run to take up. Its rules may judge these rows, but it must not reshape the table here. */
function keepToLastSpec(run: LoadRun): void {
  const { previous, plan, state } = run;
  if (previous?.backfill)
    throw new Failure(`The backfill of \`${plan.name}\` has not finished. Run it first, and then decide.`);
  if (!previous || !run.hasSpecChanged) return;
  const trial = new Schema(plan, structuredClone(previous.columns));
  const { renamed, merged, dropped, retyped, recomputed, unfilled } = respec(trial, () => false);
  const isNewKey = JSON.stringify(keySignature(trial)) !== JSON.stringify(previous.key);
  const changes = renamed.size + merged.size + dropped.length + retyped.length + recomputed.length + unfilled.length;
  if (
    changes > 0 ||
    isNewKey ||
    plan.strategy !== previous.strategy ||
    trial.uses.named.some((name) => !trial.find(name))
  ) {
    throw new Failure(
      `The columns, key or strategy of \`${plan.name}\` have changed since its last run. Run it first, and then decide.`,
    );
  }
  Object.assign(state, { meaning: previous.meaning, path: previous.path });
}
