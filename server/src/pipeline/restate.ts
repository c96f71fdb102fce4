import { Failure } from '../failure';
import { rawName } from '../sources/rows';
import { oneOf } from '../sql/compose';
import { identifier } from '../sql/quote';
import { isNumeric, printsAlike, TEXT, TIMESTAMPTZ, typeAsWritten } from '../sql/types';
import type { Column } from '../warehouse/state';
import { isShown } from '../warehouse/trapped';
import { code, counted, listed } from '../words';
import { keySignature, respec, type Respec } from './columns/respec';
import { Fate, flagText } from './evaluate/flags';
import { reviseHistory } from './history/table';
import type { LoadRun } from './load-run';
import { stage } from './stage/stage';
import type { Staged } from './stage/staged';
import { forgetInItems, renameInItems, renewAliases } from './traps/restate';
import { enforceFailRules } from './traps/rules';

/** Makes the stored rows follow a changed spec, as far as that can be done in place. Gives the columns that are now ignored. */
export async function restate(run: LoadRun): Promise<string[]> {
  const { schema, plan, table } = run;
  const changes = respec(schema, (a, b) =>
    run.deliveries.earlier.some(({ columns }) => columns?.includes(a) && columns.includes(b)),
  );
  const ignored = changes.dropped.filter(({ formula }) => formula === undefined).map(({ name }) => name);
  const joined = [
    ...changes.renamed,
    ...[...changes.merged].flatMap(([column, others]) => others.map((other) => [column, other] as const)),
  ];
  for (const [{ name }, old] of joined) await renameInItems(run, old, name);
  await renewAliases(run);
  if (run.options.full || plan.strategy === 'replace' || !table.exists) return ignored;

  refuseNewKey(run, changes);
  refuseLossyRetyping(run, changes);
  // A snapshot is about to be evaluated again.
  const recomputed = plan.strategy === 'mirror' ? [] : changes.recomputed;
  if (joined.length + changes.dropped.length + changes.retyped.length + recomputed.length > 0)
    await rewrite(run, { ...changes, recomputed });
  for (const [{ name }, old] of joined) {
    await reviseHistory(run, old, name);
    await run.deliveries.rename(run.session, plan.name, old, name);
    run.notify(`The stored values of \`${old}\` are now in \`${name}\`.`);
  }
  if (changes.dropped.length > 0)
    run.notify(`The table no longer has ${listed(changes.dropped.map(({ name }) => code(name)))}.`);
  if (changes.unfilled.length > 0 && plan.strategy !== 'mirror' && table.rows > 0) {
    run.notify(
      `${listed(changes.unfilled.map(code))} cannot be worked out from what is stored, so stored rows are left as they are. \`--full\` works it out for all rows.`,
    );
  }
  return ignored;
}

/** Removes every trace of columns that are now ignored: from the trapped rows, the history and the journal. */
export async function forgetIgnored(run: LoadRun, names: string[]): Promise<void> {
  await forgetInItems(run, names);
  for (const name of names) await reviseHistory(run, name, undefined);
  await run.journal.erase();
}

/** Some types have let go of what the new one needs. */
function refuseLossyRetyping({ schema, table, plan }: LoadRun, { retyped }: Respec): void {
  for (const column of table.rows > 0 ? retyped : []) {
    const [was = TEXT, now = TEXT] = [column.type, schema.declaredType(column)];
    const isKey = schema.key.some(({ name }) => name === column.name);
    const cause =
      plan.source.timezone && [was, now].sort().join() === `TIMESTAMP,${TIMESTAMPTZ}`
        ? 'which of its times came with an offset is no longer known'
        : isKey && now === TEXT && column.habits.isSpelled
          ? 'how its keys were spelled is no longer known'
          : schema.spellsKey(column) && !printsAlike(was, now)
            ? 'the key is made of its text, which would change'
            : undefined;
    if (cause)
      throw new Failure(
        `Column \`${column.name}\` cannot become ${typeAsWritten(now)} in place: ${cause}. Rebuild the table with \`--full\`.`,
      );
  }
}

function refuseNewKey({ previous, schema, takesSnapshots, hasKey, plan }: LoadRun, { renamed }: Respec): void {
  const newNames = new Map([...renamed].map(([{ name }, old]) => [old, name]));
  const describe = (key: { name: string; formula: string }[]): string =>
    key
      .map(({ name, formula }) => `${newNames.get(name) ?? name} ${formula}`)
      .sort()
      .join();
  if (describe(previous?.key ?? []) !== describe(keySignature(schema))) {
    const was = previous?.key.length ? listed(previous.key.map(({ name }) => code(name))) : 'none';
    throw new Failure(
      `The key has changed (it was ${was}), and the stored rows were settled by the old one. Rebuild the table with \`--full\`.`,
    );
  }
  const wentByContent = previous?.strategy === 'append';
  if (!hasKey && !takesSnapshots && plan.strategy === 'append' && !wentByContent) {
    throw new Failure(
      `With no key, \`append\` cannot tell which rows \`${previous?.strategy}\` has loaded. Rebuild the table with \`--full\`.`,
    );
  }
}

/** Takes the stored rows through the pipeline as if they were a source with types. */
async function rewrite(run: LoadRun, { renamed, merged, retyped, recomputed }: Respec): Promise<void> {
  const { session, schema, table, plan, deliveries } = run;
  const kept = schema.columns.filter(
    (column) => isShown(column) && !recomputed.some((step) => step.column === column.name),
  );
  const storedName = (column: Column): string => renamed.get(column) ?? column.name;
  const goesByText = (column: Column): boolean => merged.has(column) || schema.declaredType(column) === TEXT;
  const nativeOf = (column: Column): string | undefined =>
    goesByText(column) ? undefined : [table.typeOf(storedName(column))].find((type) => type !== TEXT);
  // Text is read as the source's is, now or after a later change, so a number gets the source's decimal mark.
  const textOf = (name: string, { habits }: Column): string => {
    const hasComma = plan.source.decimal === ',' || (habits.comma !== undefined && habits.point === undefined);
    const text = `${identifier(name)}::varchar`;
    return hasComma && isNumeric(table.typeOf(name) ?? TEXT) ? `replace(${text}, '.', ',')` : text;
  };
  // Of columns that are merged, a row has the one that its file had.
  const valueOf = (column: Column): string => {
    const others = merged.get(column);
    if (!others) return goesByText(column) ? textOf(storedName(column), column) : identifier(storedName(column));
    const having = (name: string): number[] =>
      deliveries.earlier.filter(({ columns }) => columns?.includes(name)).map(({ id }) => id);
    const branches = others.map((name) => `when ${oneOf('_delivery', having(name))} then ${textOf(name, column)}`);
    return `case ${branches.join(' ')} else coalesce(${[storedName(column), ...others].map((name) => textOf(name, column)).join(', ')}) end`;
  };
  const values = kept.map((column) => `, ${valueOf(column)} as ${rawName(column.name)}`).join('');
  const selects = table.places.map(
    ({
      sql,
      purpose,
    }) => `select _delivery as _file, _row as _line, _hash, ${purpose === 'rows' ? 'null' : '_marked'}::varchar as _item,
      null::varchar as _aside, null::varchar as _text${values} from ${sql}`,
  );
  const raw = {
    sql: selects.join(' union all '),
    columns: new Map(kept.map((column) => [column.name, { native: nativeOf(column) }])),
    isPadded: false,
    hasTypedNumbers: false,
  };
  for (const column of retyped) column.type = schema.declaredType(column);
  const input = { raw, source: plan.source, deliveries: deliveries.earlier.map(({ id }) => id), newcomers: retyped };
  const staged = await stage(run, input, { columns: kept, steps: recomputed });
  await reportUnworkable(run, staged, [...retyped, ...merged.keys()]);

  const hadRemoved = run.state.has.removed;
  await table.drop();
  await table.align({ needsRemoved: hadRemoved });
  const names = table.names.map((name) => (staged.has(name) ? identifier(name) : 'null')).join(', ');
  const rows = `select ${names}, _line, ${run.number}, _file, _hash`;
  await table.insert(
    'rows',
    `insert into ${table.sql} (${table.columnList}) ${rows} from temp.staged where _item is null`,
  );
  if (hadRemoved)
    await session.run(
      `insert into ${table.removed} (${table.columnList}, _marked) ${rows}, _item::boolean from temp.staged where _item is not null`,
    );
  run.hasChanged = true;
}

/** A stored value must survive its new type. A computed one that cannot be worked out stays empty. */
export async function reportUnworkable(run: LoadRun, staged: Staged, retyped: Column[]): Promise<void> {
  const { session, schema } = run;
  await enforceFailRules(run, staged);
  for (const flag of staged.flags.filter(
    ({ rule }) => staged.count(Fate.trapped) > 0 && /^(invalid|error)_/.test(rule),
  )) {
    const text = flagText(staged.flags, flag);
    const column = retyped.find(({ name }) => name === flag.misfitOf);
    const [found] = await session.rows<{ rows: number; example: string }>(
      `select count(*) as "rows", min(${text}) as example from temp.staged where ${text} is not null ${column ? '' : 'and _item is null'}`,
    );
    if (!found?.rows) continue;
    if (column) {
      throw new Failure(
        `Column \`${column.name}\` cannot become ${typeAsWritten(column.type ?? TEXT)} in place: it does not exactly hold ${counted(found.rows, 'stored value')}, such as "${found.example}". Rebuild with \`--full\`, which traps such rows.`,
      );
    }
    run.notify(
      `\`${flag.rule.replace(/^\w+?_/, '')}\` cannot be worked out for ${counted(found.rows, 'stored row')}, and is empty there. \`--full\` traps such rows.`,
    );
  }
  const key = schema.key.map(({ name }) => name);
  if (!retyped.some(({ name }) => key.includes(name))) return;
  if (
    (await session.count(
      `(select 1 from temp.staged group by ${key.map(identifier).join(', ')} having count(*) > 1)`,
    )) > 0
  ) {
    throw new Failure(
      'With its new type, the key is the same for rows that it told apart. Rebuild the table with `--full`.',
    );
  }
}
