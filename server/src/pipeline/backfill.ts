import { Failure } from '../failure';
import { oneOf } from '../sql/compose';
import { identifier, literal } from '../sql/quote';
import { familyOf, TEXT } from '../sql/types';
import type { Delivery } from '../warehouse/deliveries';
import type { LoadState } from '../warehouse/state';
import { number } from '../words';
import { applyBatch, type BatchOptions } from './batch';
import { findRepeatedKeys } from './changes/repeats';
import { listParts } from './changes/stored';
import { Versions } from './changes/versions';
import type { Vouching } from './changes/write';
import { meaningOf } from './columns/meaning';
import { Fate } from './evaluate/flags';
import { limitTrapped } from './guards';
import { noticeEmptyTexts } from './intake/empty-texts';
import { changedLinks } from './links/touched';
import type { LoadRun } from './load-run';
import { refuseLosingFiles } from './rebuild';
import { commitSoFar } from './save';
import type { Staged } from './stage/staged';

export const MOST_GROUPS = 10_000;

export interface Group {
  /** Its first value, as text. The rows with no value have none, and come last. */
  start: string | null;
  isDone: boolean;
}

/**
 * Applies a batch; in a backfill, group by group, each committed by itself. The source is read once. `isFollowed` says
 * that files with other columns come after these, as a batch of their own.
 */
export async function applyInGroups(
  run: LoadRun,
  staged: Staged,
  options: BatchOptions,
  isFollowed = false,
): Promise<void> {
  const { plan, state, deliveries } = run;
  const isDue = run.isBackfillDue;
  run.isBackfillDue &&= isFollowed;
  await noticeEmptyTexts(run, staged);
  if (!plan.backfill || !isDue) return void (await applyBatch(run, staged, options));
  await refuseLosingFiles(run);
  if (!run.options.force) limitTrapped(run, 'The backfill', staged.read, staged.count(Fate.trapped, Fate.unkeyed));
  await deliveries.seal();
  await run.table.align();
  if (plan.strategy === 'replace by') await listParts(run, staged);

  const files = staged.input.deliveries.map((id) => deliveries.get(id));
  const signatureOf = ({ name, digest }: Delivery): string => `${name} ${plan.upstream ? run.number : digest}`;
  const grouping = meaningOf(plan.backfill);
  // What other groups have reached says nothing about these.
  const before = state.backfill && {
    ...state.backfill,
    ...(state.backfill.grouping !== grouping && { reached: undefined, files: [] }),
  };
  const finished = before?.finished ?? [];
  if (isFollowed && files.every((file) => finished.includes(signatureOf(file)))) return;
  const changed = before ? files.filter((file) => !before.files.includes(signatureOf(file))) : [];
  const mustSweep = before
    ? changed.length > 0 || files.length !== before.files.length || run.hasSpecChanged || changedLinks(run).length > 0
    : run.totalsBefore.pending > 0;
  if (!run.takesSnapshots && changed.length > 0)
    await forgetEarlierContent(
      run,
      changed.map(({ name }) => name),
    );

  const groups = await sortIntoGroups(run, staged, options.hash, before?.reached);
  const each: BatchOptions = { ...options, kind: 'more', hash: options.hash && { sql: 's._vouch', join: '' } };
  const tallies = structuredClone({ counts: run.counts, traps: run.traps, warnings: run.warnings });
  const done = groups.flatMap(({ isDone }, place) => (isDone ? [place] : []));
  if (!run.takesSnapshots && changed.length > 0 && done.length > 0) {
    await staged.narrowTo(
      `from temp.grouped where ${oneOf('_group', done)} and ${oneOf(
        '_file',
        changed.map(({ id }) => id),
      )}`,
    );
    await applyBatch(run, staged, each);
  }
  // A snapshot's finished groups catch up only at the end.
  const current = files.filter((file) => !run.takesSnapshots || !changed.includes(file)).map(signatureOf);
  await loadGroups(run, groups, { grouping, files: current, finished }, async (_, place) => {
    await staged.narrowTo(`from temp.grouped where _group = ${place}`);
    await applyBatch(run, staged, each);
  });
  state.backfill = isFollowed ? { grouping, files: [], finished: [...finished, ...files.map(signatureOf)] } : undefined;
  if (isFollowed)
    await commitSoFar(
      run,
      `The backfill has loaded the files up to ${files.at(-1)?.path}, and the next run goes on from there.`,
    );
  if (run.takesSnapshots && mustSweep) await sweep(run, staged, each, tallies);
}

/** Commits after each group but the last, with a record of how far the backfill has come. */
export async function loadGroups<Kind extends Group>(
  run: LoadRun,
  groups: Kind[],
  progress: NonNullable<LoadState['backfill']>,
  apply: (group: Kind, place: number) => Promise<void>,
): Promise<void> {
  const [offset, width] = run.share;
  for (const [place, group] of groups.entries()) {
    const { start, isDone } = group;
    if (isDone) continue;
    run.share = [offset + width * (0.4 + (0.6 * place) / groups.length), (width * 0.6) / groups.length];
    run.group = `${run.plan.backfill?.column} ${start === null ? 'empty' : `from ${start}`}`;
    await apply(group, place);
    if (start === null || place === groups.length - 1) break;
    run.state.backfill = { ...progress, reached: start };
    await commitSoFar(
      run,
      `The backfill has loaded the groups up to the one from ${start}, and the next run goes on from there.`,
    );
  }
  run.group = undefined;
  run.hasBackfilled = true;
}

/** Applies a snapshot once more, whole, for what left it or changed in finished groups. Each row is still counted once. */
async function sweep(
  run: LoadRun,
  staged: Staged,
  options: BatchOptions,
  before: Pick<LoadRun, 'counts' | 'traps' | 'warnings'>,
): Promise<void> {
  const { inserted, updated, deleted, released } = run.counts;
  const written = inserted + updated - before.counts.inserted - before.counts.updated;
  Object.assign(run.counts, before.counts, {
    inserted,
    updated,
    deleted,
    released,
    unchanged: before.counts.unchanged - written,
  });
  Object.assign(run, { traps: before.traps, warnings: before.warnings });
  await staged.narrowTo('from temp.grouped');
  await applyBatch(run, staged, { ...options, kind: 'whole' });
}

/** Copies the stage to `temp.grouped`, which outlasts a commit. All versions of a key go to the last group that has one. */
async function sortIntoGroups(
  run: LoadRun,
  staged: Staged,
  hash: Vouching | undefined,
  reached: string | undefined,
): Promise<Group[]> {
  const { session, schema, table, plan } = run;
  const name = schema.nameOf(plan.backfill?.column ?? '');
  const isMoment = familyOf(table.typeOf(name) ?? TEXT) === 'moment';
  if (plan.backfill?.every && !isMoment && table.typeOf(name))
    throw new Failure(
      `\`every ${plan.backfill.every}\` needs dates, and \`${name}\` has none. Remove it, or declare the column as a date.`,
    );
  const start = isMoment
    ? `date_trunc('${plan.backfill?.every ?? 'year'}', s.${identifier(name)})::date`
    : `s.${identifier(name)}`;
  const groups = await session.rows<Group>(
    `select value::varchar as start, coalesce(value <= cast_to_type(${literal(reached)}, value), false) as "isDone"
     from (select distinct ${start} as value from temp.staged as s) order by value nulls last limit ${MOST_GROUPS + 1}`,
  );
  if (groups.length > MOST_GROUPS)
    throw new Failure(
      `\`backfill by ${name}\` makes more than ${number(MOST_GROUPS)} groups. Go by a date, and by its year or month.`,
    );
  const starts = `cast_to_type([${groups.map((group) => literal(group.start)).join(', ')}], [${start}])`;
  const place = groups.length > 0 ? `coalesce(list_position(${starts}, ${start}), ${groups.length}) - 1` : '0';
  const versions = await Versions.of(run, []);
  const mayRepeat = run.hasKey && (await findRepeatedKeys(run, versions)) > 0;
  const settled = mayRepeat
    ? `if(s._fate = ${Fate.unkeyed}, ${place}, max(${place}) over (partition by ${versions.keyOf('s')}))`
    : place;
  await session.run(
    `create or replace temp table grouped as select s.*, ${hash?.sql ?? 'null'} as _vouch, ${settled} as _group from temp.staged as s ${hash?.join ?? ''}`,
  );
  await session.run('drop table temp.staging');
  return groups.length > 0 ? groups : [{ start: null, isDone: staged.read > 0 }];
}

/** With no key to settle them by, the rows that these files had when the backfill was interrupted make way. */
async function forgetEarlierContent(
  { hasKey, plan, deliveries, table, counts, readsDatabase }: LoadRun,
  names: string[],
): Promise<void> {
  if (hasKey && (plan.strategy === 'upsert' || (plan.strategy === 'append' && readsDatabase))) return;
  const earlier = deliveries.all
    .filter(({ status, name }) => status === 'partial' && names.includes(name))
    .map(({ id }) => id);
  const rowsBefore = table.rows;
  await table.remove('rows', `select ${table.columnList} from ${table.sql} where ${oneOf('_delivery', earlier)}`);
  counts.deleted += rowsBefore - table.rows;
}
