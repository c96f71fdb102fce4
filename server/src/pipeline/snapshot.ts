import { Failure } from '../failure';
import type { SourceFile } from '../sources/files';
import { FileChanged } from '../sources/part';
import type { BoundPart } from '../sources/rows';
import { decimalOf, isNumeric } from '../sql/types';
import { EngineError } from '../warehouse/session';
import { listed } from '../words';
import { applyInGroups } from './backfill';
import { applyBatch } from './batch';
import { Versions } from './changes/versions';
import type { Vouching } from './changes/write';
import { admitColumns } from './columns/admit';
import { keySignature } from './columns/respec';
import { PRESENT } from './evaluate/flags';
import { Guards } from './guards';
import { syncWholeHistory } from './history/sync';
import { Census } from './intake/census';
import { withInPlace } from './intake/plain';
import { inputOf, readParts } from './intake/read';
import type { LoadRun } from './load-run';
import { beginRebuild, endRebuild } from './rebuild';
import type { Input } from './stage/input';
import { stage } from './stage/stage';
import { hasFate } from './stage/staged';
import { RuleFailed } from './traps/rules';

/** Above this share of changed rows, picking them out costs more than it saves. */
const MOST_CHANGED = 0.3;

/** Applies snapshots in turn. One that is refused is passed over, if there is a later one. */
export async function applySnapshots(run: LoadRun, snapshots: SourceFile[][]): Promise<void> {
  for (const [index, files] of snapshots.entries()) {
    const [file] = files as [SourceFile];
    const refusal = run.lessons.refused.get(file.absolute);
    run.share = [index / snapshots.length, 1 / snapshots.length];
    if (refusal !== undefined) {
      run.deliveries.add('rows', file, 'passed over');
      run.notify(`Passed over ${file.path} for a later snapshot. ${refusal}`);
      continue;
    }
    try {
      await applySnapshot(run, files);
    } catch (error) {
      if (index === snapshots.length - 1 || !isFaultOfFile(error)) throw error;
      run.startAgainWith(({ refused }) => refused.set(file.absolute, error.message));
    }
  }
}

function isFaultOfFile(error: unknown): error is Failure {
  if (error instanceof EngineError) return /^Invalid (Input )?Error/.test(error.detail);
  return error instanceof Failure && !(error instanceof RuleFailed || error instanceof FileChanged);
}

async function applySnapshot(run: LoadRun, files: SourceFile[]): Promise<void> {
  const { plan, schema, state } = run;
  const guards = new Guards(
    run,
    listed(
      files.map(({ path }) => path),
      3,
    ),
  );
  run.step(
    `reading ${listed(
      files.map(({ name }) => name),
      2,
    )}`,
    0,
    0.6,
  );
  const parts: BoundPart[] = [];
  for await (const bound of readParts(run, {
    role: 'rows',
    source: plan.source,
    files,
    needed: schema.uses.needed,
    mustHaveHeader: true,
  })) {
    admitColumns(run, bound);
    parts.push(bound);
  }
  if (plan.strategy === 'replace') schema.inferAfresh();
  const whole = inputOf(run, parts, plan.source);
  await withInPlace(run, whole, () => applyChangedOrWhole(run, parts, whole));
  state.snapshot = whole.deliveries;
  if (!run.options.full) guards.enforce();
}

export async function applyChangedOrWhole(run: LoadRun, parts: BoundPart[], whole: Input): Promise<void> {
  const census = Census.suits(run) ? await Census.take(run, parts, whole) : undefined;
  if (!census || run.isBackfillDue || !(await applyChanged(run, census))) await applyWhole(run, whole, census?.hash);
}

/** Under `replace`, and where it follows another table, a table whose shape has changed is built anew. */
export async function applyWhole(
  run: LoadRun,
  input: Input,
  hash: Vouching | undefined,
  onStaged?: () => Promise<void>,
): Promise<void> {
  const { table, schema, plan, state } = run;
  const staged = await stage(run, input);
  await onStaged?.();
  const isReshaped = (name: string): boolean => {
    const [now, before] = [schema.columns.find((column) => column.name === name), table.typeOf(name)];
    if (!now || now.type === undefined || before === undefined || now.type === before) return !now;
    // A number that widens is the same number.
    return (
      plan.strategy === 'replace' ||
      !(
        isNumeric(before) &&
        decimalOf(now.type) &&
        (decimalOf(now.type)?.scale ?? 0) >= (decimalOf(before)?.scale ?? 0)
      )
    );
  };
  const hasNewKey = JSON.stringify(keySignature(schema)) !== JSON.stringify(state.key);
  const mayRebuild =
    (plan.strategy === 'replace' || run.readsWarehouse) && table.exists && !state.rebuild && !state.backfill;
  const rebuilds = mayRebuild && (hasNewKey || table.names.some(isReshaped));
  if (rebuilds) await beginRebuild(run);
  state.key = keySignature(schema);
  await applyInGroups(run, staged, { kind: 'whole', missing: [], hash });
  if (rebuilds) {
    await endRebuild(run);
    await syncWholeHistory(run);
  }
}

/** Evaluates only the rows that no stored one vouches for. False where that is not worth it. */
async function applyChanged(run: LoadRun, census: Census): Promise<boolean> {
  const { session, table, counts } = run;
  if (table.rows === 0) return false;
  let chosen = await census.compare();
  if (chosen > census.rows * MOST_CHANGED) return false;
  let { input, hash } = await census.chosen();
  let staged = await stage(run, input);
  await table.align();

  // A changed row may have the key of one that is still in the snapshot. Then both must be seen to settle it.
  const versions = await Versions.of(run, []);
  const keys = `(select ${versions.keyOf('s')} from temp.staged as s where ${hasFate('s', ...PRESENT)})`;
  const contested = await session.run(
    `create or replace temp table contested as select t._row, t._hash from ${table.sql} as t
     semi join ${keys} as s on ${versions.sameKey('s', 't')} where t._row not in (from temp.unvouched)`,
  );
  if (contested > 0) {
    await session.run('insert into temp.unvouched select _row from temp.contested');
    chosen = await census.chooseToo('select _hash from temp.contested');
    ({ input, hash } = await census.chosen());
    staged = await stage(run, input);
  }
  const rowsBefore = table.rows;
  const unchanged =
    rowsBefore -
    (await applyBatch(run, staged, { kind: 'whole', missing: [], hash, unvouched: 't._row in (from temp.unvouched)' }));
  counts.read += census.rows - chosen;
  counts.unchanged += unchanged;
  counts.superseded += census.rows - chosen - unchanged;
  return true;
}
