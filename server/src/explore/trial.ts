import type { LoadPlan } from '../analysis/plan';
import { Failure } from '../failure';
import { admitColumns } from '../pipeline/columns/admit';
import type { Recipe } from '../pipeline/evaluate/evaluate';
import { UnsuitedTypes } from '../pipeline/evaluate/values';
import { withInPlace } from '../pipeline/intake/plain';
import { inputOf, readParts } from '../pipeline/intake/read';
import { upstreamPart } from '../pipeline/intake/upstream';
import { openRun, untilSettled } from '../pipeline/load';
import { type LoadRun, noLessons } from '../pipeline/load-run';
import type { Input } from '../pipeline/stage/input';
import { fullRecipe, stage } from '../pipeline/stage/stage';
import type { Staged } from '../pipeline/stage/staged';
import type { SourceFile } from '../sources/files';
import type { Place } from '../sources/place';
import type { BoundPart } from '../sources/rows';
import { Warehouse } from '../warehouse/warehouse';
import { listed } from '../words';

export interface TrialRequest {
  plan: LoadPlan;
  place: Place;
  files: SourceFile[];
  rowLimit?: number;
  recipe?: Partial<Recipe>;
  /** The file of the warehouse whose tables the load reads, if it reads any. */
  warehouse?: string;
  /** In the place of reading `files` afresh. */
  read?: (run: LoadRun) => AsyncIterable<BoundPart>;
  /** Called before the trial fails because an expression does not suit the types of its columns. */
  onUnsuited?: (run: LoadRun, input: Input) => Promise<void>;
}

export interface Trial {
  run: LoadRun;
  staged: Staged;
  parts: BoundPart[];
}

/** Reads and evaluates files just as a first run would, into `temp.staged`. Nothing of it lasts. */
export async function withTrial<Result>(
  request: TrialRequest,
  work: (trial: Trial) => Promise<Result>,
): Promise<Result> {
  const { plan, place, files, rowLimit, recipe } = request;
  return Warehouse.use(request.warehouse ?? '', { mode: 'rehearse' }, async (warehouse) => {
    const identity = { number: 1, spec: '', startedAt: new Date() };
    const lessons = noLessons();
    const attempt = async (): Promise<Result> => {
      const run = await openRun(
        { warehouse, identity, plan: { ...plan, name: '_trial', keepsHistory: false }, place, options: {}, rowLimit },
        lessons,
      );
      const parts: BoundPart[] = [];
      const { needed } = run.schema.uses;
      const read =
        request.read?.(run) ??
        readParts(run, { role: 'rows', source: plan.source, files, needed, mustHaveHeader: false });
      for await (const bound of read) {
        admitColumns(run, bound);
        parts.push(bound);
      }
      if (plan.upstream) admitColumns(run, parts[parts.push(await upstreamPart(run, plan.upstream)) - 1] as BoundPart);
      if (parts.length === 0)
        throw new Failure(`${listed(files.map(({ path }) => path))} ${files.length > 1 ? 'are' : 'is'} empty.`);
      const input = { ...inputOf(run, parts, plan.source), isRereading: true };
      const staged = await withInPlace(run, input, () =>
        stage(run, input, { ...fullRecipe(run), identity: 'none', ...recipe }),
      ).catch(async (error: unknown) => {
        if (error instanceof UnsuitedTypes) await request.onUnsuited?.(run, input);
        throw error;
      });
      return work({ run, staged, parts });
    };
    return untilSettled(() => warehouse.transaction(attempt, { rehearsal: true }));
  });
}
