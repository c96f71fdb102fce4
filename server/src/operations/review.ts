import { didYouMean } from '../analysis/nearest';
import { Refusal } from '../failure';
import type { Corrections, DecisionReport, DecisionRequest, TrappedRow, Trial, Verdict } from '../protocol';
import { Publisher, withPublished } from '../publish/publish';
import { Desk } from '../review/desk';
import { readState } from '../warehouse/state';
import { filterSql, pendingByRule, readPending, trappedTable } from '../warehouse/trapped';
import { type Access, Warehouse } from '../warehouse/warehouse';
import { Spec, type SpecFile } from './spec';

/** Opens the warehouse for a reviewer. Where there is none, none is made. */
export async function withDesk<Result>(
  file: SpecFile,
  work: (desk: Desk) => Promise<Result>,
  access?: Partial<Access>,
): Promise<Result> {
  const spec = new Spec(file);
  const plans = spec.loadsToRun();
  const { mode = 'rehearse', waitSeconds } = access ?? {};
  return Warehouse.use(spec.warehousePath, { mode, waitSeconds }, (warehouse) =>
    work(new Desk(warehouse, plans, spec.place, spec.owner)),
  );
}

/** Publishes the tables that some decisions have changed. */
export async function publishDecided<Report extends Pick<DecisionReport, 'run' | 'published'>>(
  file: SpecFile,
  { warehouse, place, plans }: Desk,
  report: Report,
): Promise<Report> {
  const publisher = new Publisher(warehouse, place, new Spec(file).owner);
  return withPublished(report, await publisher.afterRuns(plans, report.run));
}

export function decide(file: SpecFile, request: DecisionRequest): Promise<DecisionReport> {
  return withDesk(file, async (desk) => publishDecided(file, desk, await desk.decide(request)), {
    waitSeconds: request.waitSeconds,
  });
}

export function tryCorrections(
  file: SpecFile,
  { load, id, corrections }: { load: string; id: string; corrections: Corrections },
): Promise<Trial> {
  return withDesk(file, (desk) => desk.tryCorrections(load, id, corrections), { mode: 'read', waitSeconds: 2 });
}

export interface PendingList {
  name: string;
  pending: number;
  rules: { rule: string; rows: number }[];
  /** The first of them. */
  rows: TrappedRow[];
}

export async function listPending(
  file: SpecFile,
  loads: string[],
  { rule, limit }: { rule?: string; limit: number },
): Promise<PendingList[]> {
  const names = new Spec(file).loadsToRun(loads).map(({ name }) => name);
  const list = async ({ warehouse: { session, isSetUp }, place }: Desk): Promise<PendingList[]> => {
    const lists = [];
    for (const name of names) {
      const state = isSetUp ? await readState(session, name) : undefined;
      const page = { load: name, columns: state?.columns ?? [], folder: place.folder, rule, offset: 0, limit };
      const pending = state ? await session.count(`${trappedTable(name)} where ${filterSql({ rule })}`) : 0;
      lists.push({
        name,
        pending,
        rules: state ? await pendingByRule(session, name) : [],
        rows: state ? await readPending(session, page) : [],
      });
    }
    return lists;
  };
  return withDesk(file, list, { mode: 'read' });
}

/** Decides all pending rows of one rule, in any of these loads. A rule that the spec cannot have is a wrong call. */
export async function decideByRule(
  file: SpecFile,
  rule: string,
  loads: string[],
  verdict: Verdict & { waitSeconds?: number },
): Promise<DecisionReport> {
  const plans = new Spec(file).loadsToRun(loads);
  const stated = plans.flatMap(({ rules }) => rules.filter(({ action }) => action === 'trap').map(({ name }) => name));
  const report = await decide(file, { ...verdict, all: plans.map(({ name }) => ({ load: name, rule })) });
  if (
    report.run === null &&
    !stated.includes(rule) &&
    !/^((missing|invalid|error)_.+|duplicate_key|malformed_line)$/.test(rule)
  ) {
    throw new Refusal(
      `No load has a trap \`${rule}\`.${didYouMean(rule, [...stated, 'duplicate_key', 'malformed_line'])}`,
    );
  }
  return report;
}
