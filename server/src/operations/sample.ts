import path from 'node:path';
import { looseName } from '../analysis/names';
import type { LoadPlan } from '../analysis/plan';
import { type SoundPlan, soundPlan } from '../analysis/sound';
import { sampledColumns } from '../explore/live/columns';
import { faultsOf } from '../explore/live/faults';
import { sampledParts, spreadOver } from '../explore/live/files';
import { conflictsOf, sampledRules } from '../explore/live/rules';
import { standInFor } from '../explore/live/tables';
import { type Trial, type TrialRequest, withTrial } from '../explore/trial';
import { Failure } from '../failure';
import { Fate } from '../pipeline/evaluate/flags';
import { UnsuitedTypes } from '../pipeline/evaluate/values';
import type { LoadSample, TypeFault } from '../sample-protocol';
import { findFiles } from '../sources/files';
import { Place } from '../sources/place';
import { problemOf } from './describe';
import { type SpecFile, warehousePath } from './spec';

export interface SampleRequest {
  /** It may have `missing` expressions. */
  plan: LoadPlan;
  size: number;
}

/** Takes a sample of a load's source through the pipeline. Null where there is nothing to read. It writes nothing that lasts. */
export async function sampleLoad(file: SpecFile, request: SampleRequest): Promise<LoadSample | null> {
  const faults: TypeFault[] = [];
  try {
    const figures = await tryLoad(file, request, faults);
    return figures && { ...figures, faults };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { rows: 0, columns: [], rules: [], faults, ...problemOf(error) };
  }
}

type Figures = Omit<LoadSample, 'faults'>;

/** Adds to `faults` what DuckDB refuses, and goes on without it. */
async function tryLoad(file: SpecFile, { plan, size }: SampleRequest, faults: TypeFault[]): Promise<Figures | null> {
  const place = new Place(path.dirname(file.path));
  const { upstream } = plan;
  const standIn = upstream || plan.links.length > 0 ? await standInFor(plan, warehousePath(file), size) : undefined;
  const hasTable = (table: string): boolean => standIn?.tables.includes(table) ?? false;
  const found = upstream ? [] : findFiles(plan.source, place);
  if (upstream ? upstream.kind !== 'table' || !hasTable(upstream.table) : found.length === 0) return null;
  const files = plan.source.scope === 'each' ? found.slice(-1) : spreadOver(found);
  const request: Omit<TrialRequest, 'plan'> = {
    place,
    files,
    warehouse: standIn?.path,
    read: (run) => sampledParts(run, files, size),
    onUnsuited: async (run, input) => void faults.push(...(await faultsOf(run, input))),
  };
  for (;;) {
    const known = faults.length;
    const sound = soundPlan(plan, faults, hasTable);
    try {
      return await withTrial({ ...request, plan: sound.plan }, (trial) => figuresOf(trial, sound));
    } catch (error) {
      if (!(error instanceof UnsuitedTypes) || faults.length === known) throw error;
    }
  }
}

async function figuresOf(trial: Trial, { plan, hasAllRows, unsure }: SoundPlan): Promise<Figures> {
  const isSkip = (rule: string): boolean => plan.rules.some(({ name, action }) => name === rule && action === 'skip');
  const columns = (await sampledColumns(trial)).filter(({ name }) => !unsure.has(looseName(name)));
  return {
    rows: trial.staged.read - trial.staged.count(Fate.aside),
    columns,
    rules: (await sampledRules(trial)).filter(({ name }) => hasAllRows || isSkip(name)),
    conflicts: hasAllRows && unsure.size === 0 ? await conflictsOf(trial) : undefined,
  };
}
