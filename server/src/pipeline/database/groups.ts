import type { Condition } from '../../sources/databases/database';
import { literal } from '../../sql/quote';
import { type Group, loadGroups, MOST_GROUPS } from '../backfill';
import { meaningOf } from '../columns/meaning';
import { limitTrapped, trapsTooMany } from '../guards';
import { changedLinks } from '../links/touched';
import type { LoadRun } from '../load-run';
import { onScale, type OrderedColumn, orderedColumn, toldAs } from './ordered';
import type { DatabaseReader } from './reader';
import type { Watermark } from './watermark';

type RemoteGroup = Group & { condition: Condition };

/**
 * A backfill that asks the source for one group at a time. False where the groups cannot be settled apart, as when a key
 * has several versions: the source is then read once, and split here.
 */
export async function backfillFromSource(
  run: LoadRun,
  reader: DatabaseReader,
  watermark: Watermark,
  apply: (group: Condition, ceiling: string | undefined) => Promise<void>,
): Promise<boolean> {
  const { plan, state, schema, counts, guarded, options } = run;
  const column = plan.backfill && orderedColumn(run, reader, schema.nameOf(plan.backfill.column));
  if (!column || !(await suits(run, reader, column))) return false;
  const grouping = meaningOf(plan.backfill);
  const before = state.backfill;
  if (before && !(before.pushed && before.grouping === grouping && finishedGroupsStand(run))) return false;
  const groups = await groupsOf(run, reader, column, before?.reached);
  // Whatever changes in a finished group after this moment must lie above the watermark.
  const pushed = before?.pushed ?? { ceiling: await watermark.highest() };
  if (!groups || (before && watermark.date && pushed.ceiling === undefined)) return false;

  let total: number | undefined;
  await loadGroups(run, groups, { grouping, files: [], finished: [], pushed }, async ({ condition }) => {
    await apply(condition, pushed.ceiling);
    if (options.force || !trapsTooMany(run, counts.read, guarded.trapped)) return;
    // The guard is about all the rows, and the first groups may be the worst.
    total ??= (await reader.fetch([reader.columns.get(column.name) ?? column.remote])).rows;
    limitTrapped(run, 'The backfill', total, guarded.trapped);
  });
  state.backfill = undefined;
  return true;
}

/** Whether the run that ends the backfill can bring the groups of an earlier one up to date. */
function finishedGroupsStand(run: LoadRun): boolean {
  const hasSameShape = run.state.sourceShape === run.previous?.sourceShape;
  if (run.takesSnapshots) return hasSameShape && !run.hasSpecChanged && changedLinks(run).length === 0;
  return run.plan.strategy !== 'once' && (run.hasKey || hasSameShape);
}

async function suits(run: LoadRun, reader: DatabaseReader, { scale }: OrderedColumn): Promise<boolean> {
  const { plan, schema, request } = run;
  const key = schema.key.flatMap(({ name }) => reader.plainColumn(name) ?? []);
  const isDeclared = (name: string): boolean => schema.declaredType({ name, habits: {} }) !== undefined;
  // A declared type can make one key of two, and a type that values settle needs all the values.
  const keepsKey = schema.key.every(
    ({ name }, index) =>
      [undefined, key[index]?.type].includes(schema.declaredType({ name, habits: {} })) ||
      /INT/.test(key[index]?.type ?? ''),
  );
  const isTyped = [...reader.columns].every(([name, { type }]) => type !== undefined || isDeclared(name));
  if (plan.strategy === 'replace by' || request.rowLimit !== undefined || !isTyped) return false;
  if (key.length < schema.key.length || !keepsKey || (plan.backfill?.every && scale !== 'TIMESTAMP')) return false;
  return key.length === 0 || !(await reader.remote.repeats(key));
}

/** The groups after the one that was `reached`. Each is found by the lowest value past the one before. */
async function groupsOf(
  { session, plan }: LoadRun,
  { remote }: DatabaseReader,
  ordered: OrderedColumn,
  reached: string | undefined,
): Promise<RemoteGroup[] | undefined> {
  const column = ordered.remote;
  const period = plan.backfill?.every ?? 'year';
  const boundsOf = async (value: string): Promise<{ start: string; end: string | null }> => {
    const at = onScale(ordered, literal(value));
    const [start, step] =
      ordered.scale === 'TIMESTAMP' ? [`date_trunc('${period}', ${at})::date`, `interval 1 ${period}`] : [at, '1'];
    const end = toldAs(ordered, `case when isfinite(${start}) then ${start} + ${step} end`);
    const [bounds] = await session.rows<{ start: string; end: string | null }>(
      `select ${start}::varchar as start, ${end} as "end"`,
    );
    return bounds as { start: string; end: string | null };
  };
  const groups: RemoteGroup[] = [];
  let from = reached === undefined ? undefined : (await boundsOf(reached)).end;
  while (from !== null) {
    const after: Condition[] = from === undefined ? [] : [{ kind: '>=', column, value: from }];
    const lowest = await remote.extreme('lowest', column, { kind: 'all', of: after });
    if (lowest === undefined) break;
    const { start, end } = await boundsOf(lowest);
    if (groups.length === MOST_GROUPS || end === from || (end === null && start.startsWith('-inf'))) return undefined;
    const within: Condition = end === null ? { kind: '>=', column, value: lowest } : { kind: '<', column, value: end };
    groups.push({ start, isDone: false, condition: { kind: 'all', of: [...after, within] } });
    from = end;
  }
  return [...groups, { start: null, isDone: false, condition: { kind: 'empty', column } }];
}
