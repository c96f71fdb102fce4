import { Failure, messageOf } from '../failure';
import { openRun, runLoad, untilSettled } from '../pipeline/load';
import { type LoadRequest, noLessons } from '../pipeline/load-run';
import { bringUpToDate } from '../pipeline/update';
import type { ReconcileOptions, Reconciliation } from '../protocol';
import { Publisher } from '../publish/publish';
import { compareWithSource } from '../reconcile/compare';
import { reconciliationOf } from '../reconcile/figures';
import { repair } from '../reconcile/repair';
import { plainly } from '../warehouse/machine';
import { Warehouse } from '../warehouse/warehouse';
import { identifyRun } from './run';
import { Spec, type SpecFile } from './spec';

/** Reads each load's whole source again, and compares it with the stored table. Without `repair` it changes nothing. */
export async function reconcileSpec(file: SpecFile, options: ReconcileOptions): Promise<Reconciliation[]> {
  const spec = new Spec(file);
  const plans = spec.loadsToRun(options.loads);
  return Warehouse.use(
    spec.warehousePath,
    { mode: 'rehearse', waitSeconds: options.waitSeconds },
    async (warehouse) => {
      const identity = await identifyRun(spec, warehouse);
      const publisher = new Publisher(warehouse, spec.place, spec.owner);
      const results: Reconciliation[] = [];
      for (const plan of plans) {
        const request = { warehouse, identity, plan, place: spec.place, options: { force: options.force } };
        const found = await compare(request);
        const needsRepair = options.repair && found.error === null && found.missing + found.different + found.extra > 0;
        const mend: Parameters<typeof runLoad>[1] = async (run) => {
          await bringUpToDate(run);
          await repair(run);
        };
        const repaired = needsRepair && (await publisher.afterRun(plan, identity, await runLoad(request, mend)));
        results.push(repaired ? { ...found, repair: repaired } : found);
      }
      return results;
    },
  );
}

async function compare(request: LoadRequest): Promise<Reconciliation> {
  const { warehouse, plan } = request;
  const lessons = noLessons();
  const attempt = async (): Promise<Reconciliation> => {
    const run = await openRun(request, lessons);
    if (!run.previous || run.previous.backfill)
      throw new Failure(`\`${plan.name}\` has not been loaded to the end yet. Run it first.`);
    return reconciliationOf(run, await compareWithSource(run));
  };
  return untilSettled(() => warehouse.transaction(attempt, { rehearsal: true })).catch((error: unknown) => ({
    ...{ name: plan.name, by: [], sums: [], groups: [], keys: [] },
    ...{ missing: 0, different: 0, extra: 0, gone: 0, error: messageOf(plainly(error)) },
  }));
}
