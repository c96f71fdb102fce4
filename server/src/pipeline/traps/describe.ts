// SQL that turns a staged row `s` into what a review item holds.
import { identifier, literal, literalList, member } from '../../sql/quote';
import { decimalOf, TEXT } from '../../sql/types';
import { LINE_TEXT, trappedTable } from '../../warehouse/trapped';
import { contentOf, textsOf } from '../evaluate/content';
import { DUPLICATE_KEY, MALFORMED, sourceName } from '../evaluate/evaluate';
import { Fate, type Flag, flagText } from '../evaluate/flags';
import { withOnlyLines } from '../intake/lines';
import { rawRowsOf } from '../intake/read';
import type { LoadRun } from '../load-run';
import { type Input, settingOf } from '../stage/input';
import type { Staged } from '../stage/staged';

/** The staged rows of a query, each with its `_content`, and with its review id as `_item`. */
export async function identified(run: LoadRun, staged: Staged, rows: string): Promise<string> {
  const { session, state, plan } = run;
  const { raw } = staged.input;
  // Scattered over a large stage, they would each cost as much as a full chunk of rows.
  await session.run(`create or replace temp table picked as ${rows}`);
  const bare = '(from temp.picked where _flags is null and _content is null)';
  const texts =
    (await session.count(bare)) > 0
      ? await joinTexts(run, staged, bare)
      : 'cross join (select null::varchar[] as _texts)';
  const content = `coalesce(_content, ${contentOf(raw, `coalesce(_flags[${staged.flags.length + 1}:], _texts)`)})`;

  const found = `(select * replace (coalesce(_item, ${reviewId(run, staged.input)}) as _item), _item is null as _is_new
    from (select * exclude (_texts) replace (${content} as _content) from temp.picked ${texts}))`;
  if (!state.has.aliases) return `(select * exclude (_is_new) from ${found})`;
  const known = `select alias as _alias, arg_min(id, (status not in ('approved', 'rejected'), id)) as _known from ${trappedTable(plan.name)} where alias is not null group by alias`;
  return `(select * exclude (_is_new, _alias, _known) replace (coalesce(_known, _item) as _item) from ${found} left join (${known}) on _is_new and _alias = _item)`;
}

/** Only rows with something wrong keep their texts, so those of the `bare` ones are read again: by line, where one tells a row. */
async function joinTexts(run: LoadRun, { input, evaluation }: Staged, bare: string): Promise<string> {
  const { parts = [], source } = input;
  if (!parts.some(({ part }) => part.inPlace) || parts.some(({ part }) => part.format !== 'csv'))
    return `left join (select distinct on (_file, _hash) _file, _hash, _texts from (${evaluation.sql})
      where _hash in (select _hash from ${bare})) using (_file, _hash)`;
  // In a copy, a row may have more lines than its first.
  const byLine = parts.map(({ part, names }) => ({ part: part.inPlace ? part : { ...part, lines: undefined }, names }));
  const raw = rawRowsOf(run, await withOnlyLines(run, byLine, bare), source);
  return `left join (select _file, _line, [${textsOf(raw).join(', ')}] as _texts from (${raw.sql}) semi join ${bare} using (_file, _line)) using (_file, _line)`;
}

/** The review id of a row with `_content` and `_file`. */
export function reviewId(run: LoadRun, input: Input): string {
  const { schema, plan } = run;
  const untracked = schema.untracked.map((name) => `${literal(name)}, null`).join(', ');
  const tracked = untracked ? `json_merge_patch(_content, json_object(${untracked}))::varchar` : '_content';
  // The same text in another file is another row, if the load reads which file that is.
  const { ofFile } = settingOf(run, input);
  const identity = [literal(plan.name), tracked, ...schema.uses.ofFile.map((name) => ofFile.get(name)?.sql ?? 'null')];
  return `left(md5(concat_ws(chr(31), ${identity.join(', ')})), 16)`;
}

export function keyText({ schema, hasKey }: LoadRun): string {
  const parts = schema.key.map(({ name }) => `s.${identifier(name)}::varchar`).join(', ');
  return hasKey ? `case when s._fate <> ${Fate.unkeyed} then [${parts}] end` : 'null::varchar[]';
}

/** The same for two versions of a key that break a rule with the same values. A conflict is one row's own. */
function evidenceDigest({ evaluation }: Staged, flag: Flag, byValue = flag.byValue ?? []): string {
  if (flag.rule === DUPLICATE_KEY || flag === MALFORMED) return 's._item';
  const texts = flag.columns.toSorted().map((name) => {
    const spelled = member('s._content', name);
    if (!byValue.includes(name)) return spelled;
    const value = evaluation.extras.includes(sourceName(name)) ? sourceName(name) : identifier(name);
    const { type = TEXT } = evaluation.columns.find((column) => column.name === name) ?? {};
    // A corrected row no longer has the values that it came with.
    return `coalesce(if(s._standing is null, ${steadyText(`s.${value}`, type)}, null), ${spelled})`;
  });
  return `left(md5(to_json([${[literal(flag.rule), ...texts].join(', ')}])), 16)`;
}

/** A list of the digests that a decision may know a row's offence by: warehouses of 0.1 hold those of its spelling. */
export function knownDigests(staged: Staged, flag: Flag, isAsItCame: string): string {
  return `[if(${isAsItCame}, ${evidenceDigest(staged, flag)}, ''), ${evidenceDigest(staged, flag, [])}]`;
}

/** A value's text, which stays the same when its column widens. */
function steadyText(value: string, type: string): string {
  if (type === 'TIMESTAMP') return `regexp_replace(${value}::varchar, ' 00:00:00$', '')`;
  return decimalOf(type)?.scale ? `rtrim(rtrim(${value}::varchar, '0'), '.')` : `${value}::varchar`;
}

/** `rules`, `problems`, `offending` and `evidence`, for a row whose flags are raised where `isRaised` says. */
export function reasons(
  staged: Staged,
  isRaised = (flag: Flag): string => `${flagText(staged.flags, flag, 's.')} is not null`,
  among = staged.flags,
): string {
  const { flags } = staged;
  const traps = among.filter(({ action }) => action === 'trap' || action === 'fail');
  const each = (sql: (flag: Flag) => string): string =>
    traps.map((flag) => `case when ${isRaised(flag)} then ${sql(flag)} end`).join(', ');
  const columnsOf = (flag: Flag): string => `${literalList(flag.columns)}::varchar[]`;
  const evidence = each(
    (flag) =>
      `{digest: ${evidenceDigest(staged, flag)}, waivable: ${flag.isRule === true}, "columns": ${columnsOf(flag)}}`,
  );
  return `list_sort(list_distinct([${each(({ rule }) => literal(rule))}])) as rules,
    concat_ws('; ', ${each((flag) => flag.problem(flagText(flags, flag, 's.')))}) as problems,
    list_sort(list_distinct(flatten([${each(columnsOf)}]))) as offending,
    list_filter([${evidence}], lambda entry: entry is not null) as evidence`;
}

export function isLine(content: string): string {
  return `json_exists(${content}, ${literal(`/${LINE_TEXT}`)})`;
}
