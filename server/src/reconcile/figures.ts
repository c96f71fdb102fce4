import { summand } from '../pipeline/changes/balance';
import { overStored } from '../pipeline/changes/stored';
import { rowsWith } from '../pipeline/changes/verdicts';
import { sourceName } from '../pipeline/evaluate/evaluate';
import { Fate } from '../pipeline/evaluate/flags';
import type { LoadRun } from '../pipeline/load-run';
import type { Difference, Figures, ReconciledGroup, Reconciliation } from '../protocol';
import { identifier, literal } from '../sql/quote';
import { trappedTable } from '../warehouse/trapped';
import { type Comparison, type Finding, sameColumns } from './compare';

const KEYS_LISTED = 100;

/** The lines of a group's account, each with its sign in the difference. */
const LINES = {
  source: -1,
  trapped: 1,
  rejected: 1,
  skipped: 1,
  superseded: 1,
  fixed: -1,
  corrected: -1,
  kept: -1,
  table: 1,
} as const;
type Line = keyof typeof LINES | 'difference';

/** Counts and sums, each taken from the source's rows or the table's, and the keys that differ. */
export async function reconciliationOf(run: LoadRun, comparison: Comparison): Promise<Reconciliation> {
  const { session, plan } = run;
  const tallies = await session.rows<{ finding: Finding; rows: number }>(
    'select finding, count(*) as "rows" from temp.findings group by finding',
  );
  const [missing = 0, different = 0, extra = 0, gone = 0] = ['missing', 'different', 'extra', 'gone'].map(
    (kind) => tallies.find(({ finding }) => finding === kind)?.rows,
  );
  return {
    name: plan.name,
    by: plan.reconcile?.by.map(({ text }) => text) ?? [],
    sums: plan.reconcile?.sums ?? [],
    groups: await groupsOf(run, comparison),
    ...{ missing, different, extra, gone },
    keys: missing + different + extra > 0 ? await differencesOf(run, comparison) : [],
    error: null,
  };
}

async function groupsOf(run: LoadRun, { staged }: Comparison): Promise<ReconciledGroup[]> {
  const { session, schema, table, plan } = run;
  const sums = (plan.reconcile?.sums ?? []).map((name) => schema.nameOf(name));
  const by = plan.reconcile?.by.map(({ value }) => value) ?? [];
  const groupOf = (row: string, delivery: string): string =>
    `row(0, ${[...overStored(run, staged, by, row, delivery), 0].join(', ')})`;
  const textsOf = (row: string, delivery: string): string =>
    `[${overStored(run, staged, by, row, delivery)
      .map((sql) => `${sql}::varchar`)
      .join(', ')}]::varchar[]`;
  const select = (row: string, line: string, rows: string, amount: (name: string) => string): string => {
    const delivery = row === 's' ? 's._file' : 't._delivery';
    const amounts = sums.map((name, index) => `, sum(${amount(name)}) as sum${index}`).join('');
    return `select ${groupOf(row, delivery)} as grouping, ${textsOf(row, delivery)} as texts, ${line} as line, sum(${rows}) as n${amounts}`;
  };
  const ofSource = (name: string): string => summand(run, name, `s.${sourceName(name)}`);
  const final = (row: string) => (name: string) => summand(run, name, `${row}.${identifier(name)}`);
  const isFound = (column: string, ...findings: Finding[]): string =>
    `(select ${column} from temp.findings where finding in (${findings.map(literal).join(', ')}) and ${column} is not null)`;
  const heldBack = `case when s._fate in (${Fate.trapped}, ${Fate.unkeyed}, ${Fate.failed}) or s._row in ${rowsWith(['duplicate'])} then 'trapped'
    when s._fate = ${Fate.rejected} then 'rejected' when s._fate in (${Fate.skipped}, ${Fate.aside}) then 'skipped'
    when s._fate <> ${Fate.valid} or s._row in (select _row from temp.verdicts union all ${isFound('_row', 'outdone', 'extra')}) then 'superseded' end`;
  const rows = `(select *, ${heldBack} as _held from temp.staged as s where _fate <> ${Fate.blank}) as s`;
  const adjustment = (name: string): string => `${final('s')(name)} - ${ofSource(name)}`;
  const lines = [
    `${select('s', "'source'", '1', ofSource)} from ${rows} group by all`,
    `${select('s', 's._held', '1', ofSource)} from ${rows} where s._held is not null group by all`,
    `${select('s', "if(s._is_corrected, 'corrected', 'fixed')", '0', adjustment)} from (select *, _item in (select id from ${trappedTable(plan.name)} where corrections is not null) is true as _is_corrected from ${rows}) as s where s._held is null group by all`,
    `${select('t', "'kept'", '1', final('t'))} from ${table.sql} as t where t._row in ${isFound('_stored', 'outdone', 'kept', 'gone')} group by all`,
    `${select('t', "'table'", '1', final('t'))} from ${table.sql} as t group by all`,
  ];
  const sign = `case line ${Object.entries(LINES)
    .map(([line, factor]) => `when '${line}' then ${factor}`)
    .join(' ')} end`;
  const figures = (factor: string): string =>
    `sum(${factor} * n)::bigint as "rows", [${sums.map((_, index) => `sum(${factor} * sum${index})::varchar`).join(', ')}]::varchar[] as sums`;
  const found = await session.rows<Figures & { texts: (string | null)[]; line: Line }>(
    // With nothing to group by, a line of no rows still gives a sum, which is NULL.
    `with lines as materialized (from (${lines.join('\nunion all ')}) where n is not null)
     select texts, line, "rows", sums from (
       select grouping, texts, line, ${figures('1')} from lines group by all
       union all select grouping, texts, 'difference', ${figures(sign)} from lines group by all) order by grouping`,
  );
  const groups = new Map<string, ReconciledGroup>();
  for (const { texts, line, ...amounts } of found) {
    const nothing = [...Object.keys(LINES), 'difference'].map((name) => [name, { rows: 0, sums: sums.map(() => '0') }]);
    const group =
      groups.get(JSON.stringify(texts)) ?? ({ group: texts, ...Object.fromEntries(nothing) } as ReconciledGroup);
    groups.set(JSON.stringify(texts), { ...group, [line]: amounts });
  }
  return [...groups.values()];
}

/** Under `append` and the like with no key, a row is named by its values. */
async function differencesOf(run: LoadRun, { staged, versions }: Comparison): Promise<Difference[]> {
  const named = run.hasKey ? versions.keyNames : versions.compared;
  const key = named.map((name) => `if(f._row is null, t.${name}, s.${name})`);
  const columns = [...sameColumns(run, staged)].map(
    ([name, isSame]) => `case when f.finding = 'different' and not ${isSame} then ${literal(name)} end`,
  );
  const rows = await run.session.rows<Omit<Difference, 'place'> & { file: number | null; line: number }>(
    `select f.finding as kind, [${key.map((sql) => `${sql}::varchar`).join(', ')}] as key, list_filter([${columns.join(', ')}], lambda name: name is not null) as "columns", s._file as file, s._line as line
     from (from temp.findings where finding in ('missing', 'different', 'extra')) as f
     left join temp.staged as s using (_row) left join ${run.table.sql} as t on t._row = f._stored
     qualify row_number() over (partition by f.finding order by ${key.join(', ')}) <= ${KEYS_LISTED} order by kind desc, ${key.join(', ')}`,
  );
  return rows.map(({ file, line, ...difference }) => ({
    ...difference,
    place: file === null || run.plan.upstream ? null : `${run.deliveries.pathOf(file)}:${line}`,
  }));
}
