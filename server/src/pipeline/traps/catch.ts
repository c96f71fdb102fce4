import { sameIn } from '../../sql/compose';
import { identifier, literal, member } from '../../sql/quote';
import { LINE_TEXT, trappedTable } from '../../warehouse/trapped';
import { rowsWith } from '../changes/verdicts';
import type { Versions } from '../changes/versions';
import { DUPLICATE_KEY } from '../evaluate/evaluate';
import { Fate, flagText } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { hasFate, type Staged } from '../stage/staged';
import { identified, isLine, keyText, reasons } from './describe';

const ITEM_COLUMNS =
  'rules, problems, offending, evidence, content, occurrences, copies, key, date, part, line, _delivery, _hash';
const KEPT_COLUMNS = ['corrections', 'note', 'decided_by', 'alias'];

/** Keeping more items than this in their order leaves a core idle. */
const ORDERED_ITEMS = 100_000;

export interface Catch {
  rows: number;
  /** How many of them were not pending before. */
  fresh: number;
  byRule: { rule: string; rows: number }[];
}

/** Gathers the trapped rows in `temp.caught`. `duplicates` is how many have that verdict. */
export async function gatherCaught(
  run: LoadRun,
  staged: Staged,
  versions: Versions,
  duplicates: number,
): Promise<void> {
  const { plan } = run;
  const { flags } = staged;
  const isTrapped = hasFate('s', Fate.trapped, Fate.unkeyed);
  const rows = await identified(
    run,
    staged,
    `from temp.staged as s where ${isTrapped}${duplicates > 0 ? ` or _row in ${rowsWith(['duplicate'])}` : ''}`,
  );
  // Planning the words of every check takes longer than asking which ones are raised.
  const found = await staged.raisedIn('temp.picked', flags);
  const raised = flags.filter((flag) => found.includes(flag) || (flag.rule === DUPLICATE_KEY && duplicates > 0));
  const why = reasons(
    staged,
    (flag) =>
      `(${flagText(flags, flag, 's.')} is not null${flag.rule === DUPLICATE_KEY ? ` or not ${isTrapped}` : ''})`,
    raised,
  );
  // A line's text may hold what the load ignores.
  const ignores = plan.ignore.others || plan.ignore.columns.length > 0;
  const content = ignores ? `if(${isLine('s._content')}, '{"${LINE_TEXT}":""}', s._content)` : 's._content';
  const untracked = run.hasKey ? [] : run.schema.untracked;
  const own = `json_object(${untracked.map((name) => `${literal(name)}, ${member('_content', name)}`).join(', ')})`;
  await run.session.run(
    `create or replace temp table caught as
     select s._item as id, ${why}, ${content}::json as content, ${keyText(run)} as key, ${versions.dateOf('s')}::varchar as date,
       s._part as part, s._line as line, s._file as _delivery, s._hash, s._row, 1::bigint as occurrences,
       ${untracked.length > 0 ? `[${own}]` : 'null::json[]'} as copies from ${rows} as s`,
  );
}

/** Leaves one row for each review item, where some came more than once. */
async function joinCopies({ session, plan }: LoadRun): Promise<void> {
  // Under `replace by`, a later file takes the place of an earlier one.
  const copies = `over (partition by ${plan.strategy === 'replace by' ? 'id, _delivery' : 'id'})`;
  await session.run(
    `create or replace temp table caught as
     select * replace (count(*) ${copies} as occurrences,
       if(copies is null, null, list(copies[1] order by _row) ${copies}) as copies)
     from temp.caught qualify row_number() over (partition by id order by _delivery desc, _row) = 1`,
  );
}

/** Makes the caught rows pending. The same row arriving again is the same item, with its new place. */
export async function recordCaught(run: LoadRun, isRechecking: boolean): Promise<Catch> {
  const byRule = `select rule, count(*) as n from (select unnest(rules) as rule from temp.caught) group by rule`;
  const [caught] = (await run.session.rows(
    `select count(*) as "rows", count(distinct id) as ids, count(i.status) as known, count(*) - count(*) filter (i.status = 'pending') as fresh,
       (select list({rule: rule, "rows": n}) from (${byRule})) as "byRule" from temp.caught left join ${trappedTable(run.plan.name)} as i using (id)`,
  )) as [Catch & { ids: number; known: number }];
  if (caught.ids < caught.rows) await joinCopies(run);
  if (caught.known > 0) await replaceItems(run, isRechecking);
  else await addItems(run, 'temp.caught', ITEM_COLUMNS, caught.ids);
  return caught;
}

/** For when some of the caught rows are items already. Those keep what reviewers gave them. */
async function replaceItems(run: LoadRun, isRechecking: boolean): Promise<void> {
  const { session, journal, plan } = run;
  const items = trappedTable(plan.name);
  // With no key to tell them apart, each arrival under `append` is one more row.
  const addsUp = !run.hasKey && plan.strategy === 'append' && !isRechecking;
  const earlier = addsUp ? `if(i.status = 'pending' and i._delivery >= ${run.state.since}, i.occurrences, 0)` : '0';
  const copies = `if(${earlier} > 0 and c.copies is not null, list_resize(coalesce(i.copies, []), ${earlier}) || c.copies, c.copies)`;
  const isAsItWas = sameIn('i', 'c', ['rules', 'problems', 'content', 'key', 'date', 'part'].map(identifier));
  const isNews = `not (i.status is not distinct from 'pending' and ${isAsItWas})`;
  const changed = await session.run(
    `create or replace temp table items as
     select c.* replace (c.occurrences + ${earlier} as occurrences, ${copies} as copies), i.id is not null as is_known, ${isNews} as is_news, ${KEPT_COLUMNS.map((name) => `i.${name}`).join(', ')}
     from temp.caught as c left join ${items} as i using (id) where is_news or i._delivery <> c._delivery`,
  );
  // A database gives the rows of the lookback again in every run, which by itself changes nothing.
  const isReadAgain =
    run.readsDatabase && !addsUp && !run.hasChanged && (await session.count('temp.items where is_news')) === 0;
  if (changed === 0 || isReadAgain) return;
  const known = `${items} where id in (select id from temp.items where is_known)`;
  if (run.previous) await journal.keep('trapped', `from ${known}`);
  await session.run(`delete from ${known}`);
  await addItems(run, 'temp.items', `${ITEM_COLUMNS}, ${KEPT_COLUMNS.join(', ')}`, changed);
}

async function addItems(run: LoadRun, from: string, columns: string, count: number): Promise<void> {
  const { session, plan, number } = run;
  const insert = `insert into ${trappedTable(plan.name)} (id, status, _run, ${columns}) select id, 'pending', ${number}, ${columns} from ${from}`;
  await (count > ORDERED_ITEMS ? session.runInAnyOrder(insert) : session.run(`${insert} order by _delivery, line`));
  run.hasChanged = true;
}
