import type { SourceFile } from '../sources/files';
import type { BoundPart } from '../sources/rows';
import { counted } from '../words';
import { applyInGroups } from './backfill';
import { admitColumns } from './columns/admit';
import { keepWhatIsNew } from './intake/held';
import { withInPlace } from './intake/plain';
import { inputOf, readParts } from './intake/read';
import { followKeptValues } from './kept-values';
import type { LoadRun } from './load-run';
import { stage } from './stage/stage';
import { suppliedColumns } from './traps/corrections';

/**
 * Takes in files that add to the table. They are evaluated together as long as they have the same columns: a file that
 * lacks one leaves its stored values alone, and those must be stored first.
 */
export async function applyIncrement(run: LoadRun, files: SourceFile[]): Promise<void> {
  const { plan, schema } = run;
  const set = {
    role: 'rows',
    source: plan.source,
    files,
    needed: schema.uses.needed,
    mustHaveHeader: plan.strategy === 'once',
  } as const;
  let batch: BoundPart[] = [];
  let done = 0;
  const flush = async (isFollowed: boolean): Promise<void> => {
    run.share = [done / files.length, batch.length / files.length];
    run.step(`reading ${batch.length > 1 ? counted(batch.length, 'file') : batch[0]?.part.file.name}`, 0, 0.6);
    await applyParts(run, batch, isFollowed);
    done += batch.length;
    batch = [];
  };
  for await (const bound of readParts(run, set)) {
    const [first] = batch;
    // Which stored values are left to keep depends on what the file before took out, or had from a reviewer.
    const missing = missingFrom(run, [bound]);
    const takesOut = plan.deleteWhen || plan.strategy === 'replace by';
    const keepsValues = first && (takesOut ? missing : await suppliedColumns(run, missing)).length > 0;
    if (first && run.hasKey && (columnsOf(first) !== columnsOf(bound) || keepsValues)) await flush(true);
    admitColumns(run, bound);
    batch.push(bound);
  }
  if (batch.length > 0) await flush(false);
}

function columnsOf({ part, names }: BoundPart): string {
  return part.format === 'json' ? '' : names.toSorted().join();
}

/** An absent JSON field is NULL, and never missing. */
export function missingFrom({ schema }: LoadRun, parts: BoundPart[]): string[] {
  if (parts.some(({ part }) => part.format === 'json')) return [];
  const present = new Set(parts.flatMap(({ names }) => names));
  return schema.sourceColumns.map(({ name }) => name).filter((name) => !present.has(name));
}

export async function applyParts(run: LoadRun, parts: BoundPart[], isFollowed = false): Promise<void> {
  const input = inputOf(run, parts, run.plan.source);
  const missing = missingFrom(run, parts);
  const staged = await withInPlace(run, input, () => stage(run, Object.assign(input, { missing })));
  await keepWhatIsNew(run, staged);
  await applyInGroups(
    run,
    staged,
    { kind: run.plan.strategy === 'replace by' ? 'whole' : 'more', missing },
    isFollowed,
  );
  await followKeptValues(run, missing, input.deliveries);
}
