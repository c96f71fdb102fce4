import { isPattern } from '../analysis/paths';
import { Failure } from '../failure';
import { admitColumns } from '../pipeline/columns/admit';
import { Fate } from '../pipeline/evaluate/flags';
import { filesOf } from '../pipeline/intake/choose';
import { loadedRows } from '../pipeline/intake/growth';
import { withInPlace } from '../pipeline/intake/plain';
import { inputOf, readParts } from '../pipeline/intake/read';
import { upstreamPart } from '../pipeline/intake/upstream';
import { byMissing, keptBy } from '../pipeline/kept-values';
import type { LoadRun } from '../pipeline/load-run';
import type { Input } from '../pipeline/stage/input';
import { fullRecipe, stage } from '../pipeline/stage/stage';
import type { Staged } from '../pipeline/stage/staged';
import { keptInput } from '../pipeline/traps/items';
import { noFilesMessage } from '../sources/files';
import type { BoundPart } from '../sources/rows';
import { oneOf } from '../sql/compose';
import { trappedTable } from '../warehouse/trapped';

/** Stages all that the source holds now. A file that was loaded keeps its delivery, and so its place among the versions. */
export async function stageWholeSource(run: LoadRun): Promise<Staged> {
  const { plan, schema, deliveries } = run;
  const parts: BoundPart[] = [];
  if (plan.upstream) {
    parts.push(await upstreamPart(run, plan.upstream));
  } else {
    const found = await filesOf(run);
    if (found.length === 0 && (run.takesSnapshots || !isPattern(plan.source.path)))
      throw new Failure(noFilesMessage(plan.source, run.request.place));
    const files = plan.source.scope === 'each' ? found.slice(-1) : found;
    const set = {
      role: 'rows',
      source: plan.source,
      files,
      needed: schema.uses.needed,
      mustHaveHeader: run.takesSnapshots,
      isAgain: true,
    } as const;
    for await (const bound of readParts(run, set)) parts.push(bound);
  }
  for (const bound of parts) admitColumns(run, bound);
  const input = parts.length > 0 ? inputOf(run, parts, plan.source) : noRows(run);
  const recipe = { ...fullRecipe(run), alsoSource: (plan.reconcile?.sums ?? []).map((name) => schema.nameOf(name)) };
  const staged = await withInPlace(run, input, () => stage(run, input, recipe));
  if (plan.strategy === 'append' && !run.hasKey && !plan.upstream) {
    // A file that is a copy of another holds no rows of its own.
    for (const [id, rows] of staged.rowsByDelivery) deliveries.get(id).rows = rows;
    for (const copies of await loadedRows(run, { resent: [], shared: new Map(), grown: new Set(), loaded: [] }))
      await staged.drop(copies);
  }
  await holdPending(run, staged);
  return staged;
}

/** The rules saw stored values in the columns that a file lacked. They cannot here, so what they trapped then stays trapped. */
async function holdPending(run: LoadRun, staged: Staged): Promise<void> {
  const lacking = byMissing(run, staged.input.deliveries).flatMap(([missing, ids]) =>
    keptBy(run, missing) ? ids : [],
  );
  if (lacking.length === 0) return;
  const pending = `select _hash from ${trappedTable(run.plan.name)} where status = 'pending'`;
  const isHeld = `_fate = ${Fate.valid} and ${oneOf('_file', lacking)} and _hash in (${pending})`;
  // The rows with an `_item` are those that decisions have overridden already.
  await staged.override(
    `select * replace (if(${isHeld}, ${Fate.trapped}, _fate)::utinyint as _fate) from temp.staged where ${isHeld} or _item is not null`,
  );
}

function noRows(run: LoadRun): Input {
  return keptInput(run, {
    sql: `select *, false as is_duplicate from ${trappedTable(run.plan.name)} where false`,
    deliveries: [],
  });
}
