import { Failure } from '../failure';
import { noCounts } from '../pipeline/load-run';
import { undoLoad } from '../pipeline/undo';
import type { Publication, UndoOptions, UndoReport } from '../protocol';
import { failedPublications, Publisher, withPublished } from '../publish/publish';
import { literal } from '../sql/quote';
import { RUNS_KEPT } from '../warehouse/journal';
import { recordRun } from '../warehouse/runs';
import { Warehouse } from '../warehouse/warehouse';
import { identifyRun } from './run';
import { Spec, type SpecFile } from './spec';

interface Change {
  run: number;
  load: string;
  spec: string;
  startedAt: string;
  undo: 'possible' | 'expired';
}

/** Takes back the spec's latest run that changed something: all its loads, in one transaction. */
export async function undoRun(
  file: SpecFile,
  { dryRun, expected, waitSeconds }: UndoOptions = {},
): Promise<UndoReport> {
  const spec = new Spec(file);
  return Warehouse.use(spec.warehousePath, { mode: 'rehearse', waitSeconds }, async (warehouse) => {
    const publisher = new Publisher(warehouse, spec.place, spec.owner);
    const identity = await identifyRun(spec, warehouse);
    const undo = async (): Promise<UndoReport> => {
      const { session } = warehouse;
      // A spec that was renamed still owns the runs of its loads.
      const changes = await session.rows<Change>(
        `select run, load, spec, strftime(started_at, '%Y-%m-%dT%H:%M:%SZ') as "startedAt", undo from _loadspec.runs
         where undo in ('possible', 'expired') and load in (
           select load from _loadspec.states group by load having arg_max(state ->> 'owner', _run) = ${literal(spec.owner)})
         qualify run = max(run) over () order by rowid desc`,
      );
      const [latest] = changes;
      if (!latest) throw new Failure('No run of this spec has changed anything that is left to take back.');
      if (expected !== undefined && expected !== latest.run)
        throw new Failure(
          `The latest change is now run ${latest.run}, and no longer run ${expected}. Nothing was taken back.`,
        );
      if (changes.some(({ undo }) => undo === 'expired')) {
        throw new Failure(
          `Run ${latest.run} can no longer be taken back. The journal reaches ${RUNS_KEPT} runs back, and not past one that erased an ignored column.`,
        );
      }
      const loads = [];
      for (const { load } of changes) {
        const plan = spec.plan.loads.find(({ name }) => name === load);
        if (plan && !dryRun) await publisher.beforeUndo(plan, latest.run);
        const undone = await undoLoad(session, load, latest.run);
        const counts = { ...noCounts(), rows: undone.rows, pending: undone.pending };
        await recordRun(
          session,
          identity,
          {
            name: load,
            status: 'ok',
            error: null,
            notices: [],
            counts,
            traps: [],
            warnings: [],
            seconds: 0,
            undid: latest.run,
          },
          false,
        );
        loads.unshift(undone);
      }
      return { run: latest.run, startedAt: latest.startedAt, loads };
    };
    const report = await warehouse.transaction(undo, { rehearsal: dryRun });
    if (dryRun) return report;
    return withPublished(
      report,
      refusedTargets(spec, report) ?? (await publisher.afterRuns(spec.plan.loads, identity.number)),
    );
  });
}

/** An undo takes a spec with mistakes, but a target that is half written must not be made. */
function refusedTargets(spec: Spec, { loads }: UndoReport): Publication[] | undefined {
  try {
    spec.loadsToRun();
    return undefined;
  } catch (error) {
    return spec.plan.loads
      .filter((plan) => loads.some(({ name }) => name === plan.name))
      .flatMap((plan) => failedPublications(plan, error));
  }
}
