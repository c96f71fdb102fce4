import type { LoadOverview, SpecOverview } from '../editor-protocol';
import type { RecordedRun, TrappedRow, TrappedRowsQuery } from '../protocol';
import { countRuns, readRuns } from '../warehouse/runs';
import { readState } from '../warehouse/state';
import { pendingByRule, readPending, trappedTable } from '../warehouse/trapped';
import { Warehouse } from '../warehouse/warehouse';
import { Spec, type SpecFile } from './spec';

/** The editor asks again when the file changes, so it need not wait long. */
const BRIEFLY = { mode: 'read', waitSeconds: 2 } as const;

export async function readResults(file: SpecFile): Promise<SpecOverview> {
  const { plan, warehousePath } = new Spec(file);
  return Warehouse.use(warehousePath, BRIEFLY, async (warehouse) => {
    const { session, isSetUp } = warehouse;
    const names = plan.loads.map(({ name }) => name);
    const latest = await readRuns(warehouse, names, 1);
    const loads: LoadOverview[] = [];
    for (const name of names) {
      const isLoaded = isSetUp && (await readState(session, name)) !== undefined;
      loads.push({
        name,
        latest: latest.find((run) => run.name === name),
        runs: isSetUp ? await countRuns(session, name) : 0,
        pending: isLoaded ? await pendingByRule(session, name) : [],
        pendingRows: isLoaded ? await session.count(`${trappedTable(name)} where status = 'pending'`) : 0,
      });
    }
    return { warehouse: warehousePath, loads };
  });
}

export async function readTrappedRows(file: SpecFile, query: TrappedRowsQuery): Promise<TrappedRow[]> {
  const { place, warehousePath } = new Spec(file);
  return Warehouse.use(warehousePath, BRIEFLY, async ({ session, isSetUp }) => {
    const state = isSetUp ? await readState(session, query.load) : undefined;
    const { load, rule, offset, limit } = query;
    return state
      ? readPending(session, { load, rule, offset, limit, columns: state.columns, folder: place.folder })
      : [];
  });
}

export function readRunsOfLoad(file: SpecFile, { load, most }: { load: string; most: number }): Promise<RecordedRun[]> {
  return Warehouse.use(new Spec(file).warehousePath, BRIEFLY, (warehouse) =>
    readRuns(warehouse, [load], Math.trunc(most)),
  );
}

/** The last `most` runs of each load, newest first. */
export async function listRuns(file: SpecFile, most: number): Promise<RecordedRun[]> {
  const { plan, warehousePath } = new Spec(file);
  const names = plan.loads.map(({ name }) => name);
  return Warehouse.use(warehousePath, { mode: 'read' }, (warehouse) => readRuns(warehouse, names, most));
}
