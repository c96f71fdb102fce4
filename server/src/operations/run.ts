import type { LoadPlan } from '../analysis/plan';
import { runLoad } from '../pipeline/load';
import { failedOutcome } from '../pipeline/save';
import type { LoadReport, Progress, RunOptions, RunReport } from '../protocol';
import { checkTargets, Publisher } from '../publish/publish';
import { Desk } from '../review/desk';
import { exportFolder, importFolder } from '../review/folder';
import { readRecords } from '../warehouse/records';
import { nextRunNumber, recordIfPossible, type RunIdentity } from '../warehouse/runs';
import { Warehouse } from '../warehouse/warehouse';
import { Spec, type SpecFile } from './spec';

const PROGRESS_MILLISECONDS = 100;

export async function runSpec(
  file: SpecFile,
  options: RunOptions,
  onProgress?: (progress: Progress) => void,
): Promise<RunReport> {
  const spec = new Spec(file);
  const plans = spec.loadsToRun(options.loads);
  if (!options.dryRun) for (const plan of plans) checkTargets(plan, spec.place);
  const access = {
    mode: options.dryRun ? 'rehearse' : 'write',
    waitSeconds: options.waitSeconds,
  } as const;
  return Warehouse.use(spec.warehousePath, access, async (warehouse) => {
    const folder = options.dryRun ? undefined : spec.plan.reviewIn;
    const desk = new Desk(warehouse, spec.plan.loads, spec.place, spec.owner);
    const firstRun = folder === undefined ? null : await nextRunNumber(warehouse);
    const answers = folder === undefined ? undefined : await importFolder(desk, folder);
    const identity = await identifyRun(spec, warehouse);
    await warehouse.compactNowAndThen(identity.number);
    const publisher = new Publisher(warehouse, spec.place, spec.owner);
    const names = plans.map(({ name }) => name);
    const readAhead = warehouse.isSetUp ? await readRecords(warehouse.session, names) : undefined;
    const loads: LoadReport[] = [];
    let current: { load: string; step: string; from: number; to: number } | undefined;
    let reached = 0;
    const tell = (share: number): void => {
      if (!current) return;
      const { load, step, from, to } = current;
      reached = Math.max(reached, (loads.length + from + (to - from) * share) / plans.length);
      onProgress?.({ load, step, fraction: reached });
    };
    if (onProgress) await warehouse.session.trackProgress();
    const timer = onProgress && setInterval(() => tell(warehouse.session.progress), PROGRESS_MILLISECONDS);
    try {
      for (const plan of plans) {
        const onStep = (step: string, from: number, to: number): void => {
          current = { load: plan.name, step, from, to };
          tell(0);
        };
        onStep('looking for files', 0, 0);
        const stopped = loads.find(({ name, status }) => status !== 'ok' && plan.dependsOn.includes(name));
        if (plan === plans.at(-1) && !plan.backfill) await warehouse.expectLastCommit();
        const rehearsed = options.dryRun ? feeding(plan, plans) : [];
        const report = stopped
          ? notRun(plan.name, stopped)
          : await runLoad({ warehouse, identity, plan, place: spec.place, options, onStep, rehearsed, readAhead });
        if (stopped && !options.dryRun) await recordIfPossible(warehouse, identity, report);
        // Even a load that failed may have changes from before to catch up on.
        const publishes = plan.publish && !options.dryRun;
        if (publishes) onStep('publishing', 1, 1);
        loads.push(publishes ? await publisher.afterRun(plan, identity, report, options.force) : report);
      }
    } finally {
      clearInterval(timer);
    }
    const done = loads.filter(({ status }) => status === 'ok').map(({ name }) => name);
    const exports = folder === undefined ? undefined : await exportFolder(desk, folder, done);
    for (const [name, notices] of [...(answers ?? []), ...(exports ?? [])])
      (loads.find((load) => load.name === name) ?? loads[0])?.notices.push(...notices);
    // The folder's answers may have changed loads that this run leaves out.
    const others = spec.plan.loads.filter((plan) => !plans.includes(plan));
    for (const { status, message } of await publisher.afterRuns(others, firstRun)) {
      const [first] = loads as [LoadReport];
      if (status === 'ok') first.notices.push(message);
      else first.error = [first.error, message].filter(Boolean).join('\n');
    }
    return { run: options.dryRun ? null : identity.number, loads };
  });
}

/** The loads among `plans` that feed this one, directly or not, in order. */
export function feeding(plan: LoadPlan, plans: LoadPlan[]): LoadPlan[] {
  const needed = new Set(plan.dependsOn);
  return plans
    .toReversed()
    .filter(({ name, dependsOn }) => needed.has(name) && dependsOn.every((other) => needed.add(other)))
    .reverse();
}

function notRun(name: string, cause: LoadReport): LoadReport {
  const error = `It depends on \`${cause.name}\`, which ${cause.status === 'failed' ? 'failed' : 'was not run'}.`;
  return { ...failedOutcome(name, error, undefined), status: 'not_run', seconds: 0 };
}

export async function identifyRun(spec: Spec, warehouse: Warehouse): Promise<RunIdentity> {
  return { number: await nextRunNumber(warehouse), spec: spec.owner, startedAt: new Date() };
}
