import type { DatabaseSource } from '../../analysis/plan';
import { Failure } from '../../failure';
import type { Condition } from '../../sources/databases/database';
import { pendingByRule } from '../../warehouse/trapped';
import { applyInGroups } from '../backfill';
import { applyBatch } from '../batch';
import { admitColumns } from '../columns/admit';
import { meaningOf } from '../columns/meaning';
import { Guards } from '../guards';
import { missingFrom } from '../increment';
import { inputOf } from '../intake/read';
import { followKeptValues } from '../kept-values';
import { changedLinks } from '../links/touched';
import type { LoadRun } from '../load-run';
import { applyChangedOrWhole, applyWhole } from '../snapshot';
import { stage } from '../stage/stage';
import type { Staged } from '../stage/staged';
import { applyChangedKeys, skippedRows } from './changed';
import { backfillFromSource } from './groups';
import { keepKnown, knownRows } from './known';
import { goesByOverlap, rememberOverlap, withoutKnown } from './overlap';
import { DatabaseReader, type FetchedPart, labelOf } from './reader';
import { followSourceTypes } from './types';
import { Watermark } from './watermark';

/** Takes in what a database has that the table may lack. */
export async function applyDatabase(run: LoadRun, source: DatabaseSource): Promise<void> {
  const { state, options, counts, table } = run;
  const before = structuredClone({ counts, traps: run.traps, warnings: run.warnings });
  run.step(`reading ${labelOf(source)}`, 0, 0.6);
  const reader = await DatabaseReader.open(run, source);
  const watermark = new Watermark(run, reader);
  state.sourceShape = meaningOf([...reader.columns]);
  if (run.isBackfillDue && !state.backfill) await forgetProgress(run);

  const applyGroup = async (group: Condition, ceiling: string | undefined): Promise<void> => {
    const read = await reader.read(group);
    const staged = await stageFetched(run, reader, read);
    await watermark.advance(ceiling);
    await applyBatch(run, staged, { kind: 'more', missing: missingFrom(run, [read]) });
    if (goesByOverlap(run)) await rememberOverlap(run, reader, watermark, { read, group });
    await read.fetched.release();
  };
  if (!run.isBackfillDue || !(await backfillFromSource(run, reader, watermark, applyGroup))) {
    if (run.isBackfillDue) await forgetProgress(run);
    const guards = new Guards(run, 'This run');
    await (run.takesSnapshots ? applySnapshot : applyIncrement)(run, reader, watermark);
    if (run.takesSnapshots && !options.full) guards.enforce();
  }
  if (run.takesSnapshots) state.snapshot = [reader.delivery.id];
  if (run.request.carried) await countOnlyNews(run, before);
  run.hasNews ||=
    table.hasChanged || run.guarded.trapped > 0 || state.watermark?.newest !== run.previous?.watermark?.newest;
}

async function forgetProgress(run: LoadRun): Promise<void> {
  Object.assign(run.state, { watermark: undefined, overlap: undefined });
  if (run.state.has.known) await keepKnown(run, `from (${knownRows(run)}) where false`);
}

async function stageFetched(run: LoadRun, reader: DatabaseReader, read: FetchedPart): Promise<Staged> {
  admitColumns(run, read);
  followSourceTypes(run, reader);
  const staged = await stage(run, inputOf(run, [read], run.plan.source));
  refuseShortRead(read, staged.read);
  return staged;
}

function refuseShortRead({ fetched, part }: FetchedPart, taken: number): void {
  if (taken !== fetched.rows)
    throw new Failure(`Internal error: ${part.file.path} gave ${fetched.rows} rows, and ${taken} were taken in.`);
}

async function applyIncrement(run: LoadRun, reader: DatabaseReader, watermark: Watermark): Promise<void> {
  const window = await watermark.window();
  const read = await reader.read(window?.condition);
  const staged = await stageFetched(
    run,
    reader,
    goesByOverlap(run) ? await withoutKnown(run, reader, read, window) : read,
  );
  const missing = missingFrom(run, [read]);
  await watermark.advance();
  await applyInGroups(run, staged, { kind: run.plan.strategy === 'replace by' ? 'whole' : 'more', missing });
  await followKeptValues(run, missing, staged.input.deliveries);
  if (goesByOverlap(run)) await rememberOverlap(run, reader, watermark, { read });
  else run.state.overlap = undefined;
}

async function applySnapshot(run: LoadRun, reader: DatabaseReader, watermark: Watermark): Promise<void> {
  const { plan, schema, state, previous, counts } = run;
  const givesSameRows =
    !run.hasSpecChanged &&
    state.sourceShape === previous?.sourceShape &&
    changedLinks(run).length === 0 &&
    !schema.uses.readsClock;
  const window = givesSameRows ? await watermark.window() : undefined;
  if (window && (await applyChangedKeys(run, reader, window))) return watermark.advance();

  const read = await reader.read();
  admitColumns(run, read);
  followSourceTypes(run, reader);
  if (plan.strategy === 'replace') schema.inferAfresh();
  const [input, readBefore] = [inputOf(run, [read], plan.source), counts.read];
  // The watermark needs every row's date, which a census would pass over.
  if (plan.date) await applyWhole(run, input, undefined, () => noteWhole(run, watermark));
  else await applyChangedOrWhole(run, [read], input);
  if (!run.hasBackfilled) refuseShortRead(read, counts.read - readBefore);
}

async function noteWhole(run: LoadRun, watermark: Watermark): Promise<void> {
  await watermark.advance();
  const { date } = watermark;
  if (date) await keepKnown(run, skippedRows(run, date));
}

/** The run that ends a backfill reads some rows a second time. Each is still counted once. */
async function countOnlyNews(run: LoadRun, before: Pick<LoadRun, 'counts' | 'traps' | 'warnings'>): Promise<void> {
  const { session, plan, counts, guarded } = run;
  const { read, inserted, updated, unchanged, superseded, skipped, rejected, trapped, delete_marks, warned } =
    before.counts;
  const news = counts.inserted - inserted + counts.updated - updated + guarded.trapped;
  Object.assign(counts, { unchanged, superseded, skipped, rejected, delete_marks, warned });
  Object.assign(counts, { read: read + news, trapped: trapped + guarded.trapped });
  run.warnings = before.warnings;
  const byRule = guarded.trapped > 0 ? await pendingByRule(session, plan.name, `_run = ${run.number}`) : undefined;
  run.traps = byRule ? new Map(byRule.map(({ rule, rows }) => [rule, rows])) : before.traps;
}
