import type { Upstream } from '../analysis/plan';
import { applyBatch } from './batch';
import { admitColumns } from './columns/admit';
import { applyDatabase } from './database/update';
import { Guards } from './guards';
import { applyParts } from './increment';
import { inputOf } from './intake/read';
import { upstreamPart } from './intake/upstream';
import { changedLinks, findTouched } from './links/touched';
import type { LoadRun } from './load-run';
import { applyWhole } from './snapshot';
import { stage } from './stage/stage';

/** Takes in a table or a query, of the warehouse or of a database. Gives whether there was anything to evaluate. */
export async function applyUpstream(run: LoadRun, upstream: Upstream): Promise<boolean> {
  const { plan, previous, schema, options, state } = run;
  const source = upstream.kind === 'table' ? run.others.get(upstream.table) : undefined;
  const isAfresh = !previous || options.full || run.hasSpecChanged || previous.backfill !== undefined;
  if (run.isLeftAlone) return false;
  if (upstream.kind === 'database') {
    await applyDatabase(run, upstream);
    return true;
  }
  const hasChanged = !source?.state || source.version !== previous?.seen[source.name];
  const mustRedo =
    run.takesSnapshots && (changedLinks(run).length > 0 || schema.uses.readsClock || (await run.mayApplyWaiting()));
  if (!isAfresh && !hasChanged && !mustRedo) return false;

  run.step(`reading ${source?.name ?? 'the query'}`, 0, 0.6);
  const isPartial = plan.strategy === 'mirror' && source && !isAfresh && !schema.uses.readsClock;
  const touched = isPartial ? await findTouched(run, source) : undefined;
  const bound = await upstreamPart(run, upstream, { among: touched?.source });
  admitColumns(run, bound);
  if (!run.takesSnapshots) {
    await applyParts(run, [bound]);
  } else {
    const guards = new Guards(run, 'This run');
    // The table is what a rebuild would give, types and columns too.
    if (!touched) schema.followSource(bound.names);
    const input = inputOf(run, [bound], plan.source);
    if (touched)
      await applyBatch(run, await stage(run, input), {
        kind: 'whole',
        missing: [],
        unvouched: touched.stored,
        items: touched.items,
      });
    else await applyWhole(run, input, undefined);
    state.snapshot = input.deliveries;
    if (!options.full) guards.enforce();
  }
  run.hasNews ||= source ? source.version !== previous?.seen[source.name] : run.table.hasChanged;
  return true;
}
