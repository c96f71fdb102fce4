import { compile } from '../analysis/compile';
import type { LoadPlan, Step } from '../analysis/plan';
import { profileOf } from '../explore/profile';
import { withTrial } from '../explore/trial';
import { Failure, Refusal } from '../failure';
import type { Profile, ProfileRequest } from '../protocol';
import { listFiles, noFilesMessage } from '../sources/files';
import { Scratch } from '../warehouse/scratch';
import { Spec, type SpecFile } from './spec';

const GROUP_COLUMN = 'profile_group';

/** What a load's source holds now: all its files, or of snapshots the last. It writes nothing. */
export async function profileSource(file: SpecFile, request: ProfileRequest): Promise<Profile> {
  const downloads = new Scratch();
  try {
    return await profileWith(downloads, new Spec(file), request);
  } finally {
    downloads.remove();
  }
}

async function profileWith(downloads: Scratch, spec: Spec, { load, by }: ProfileRequest): Promise<Profile> {
  const [plan] = spec.loadsToRun([load]) as [LoadPlan];
  const found = plan.upstream ? [] : await listFiles(plan.source, spec.place, downloads);
  if (found.length === 0 && !plan.upstream) throw new Failure(noFilesMessage(plan.source, spec.place));
  const files = plan.source.scope === 'each' ? found.slice(-1) : found;
  const request = {
    plan: { ...plan, steps: by ? [...plan.steps, groupStep(by)] : plan.steps },
    place: spec.place,
    files,
    warehouse: plan.upstream || plan.links.length > 0 ? spec.warehousePath : undefined,
  };
  const groups = await withTrial({ ...request, recipe: { showsSource: true } }, (trial) =>
    profileOf(trial, by && GROUP_COLUMN),
  );
  return { load: plan.name, by: by ?? null, files: files.map(({ path }) => path), groups };
}

/** An expression is parsed and checked as what it will be: a computed column. */
function groupStep(expression: string): Step {
  const { plan, diagnostics } = compile(
    `load t {\nfrom 'a'\nstrategy append\ncolumn ${GROUP_COLUMN} = (${expression}\n)\n}`,
  );
  const mistake = diagnostics.find(({ severity }) => severity === 'error');
  const step = plan.loads[0]?.steps[0];
  if (mistake || !step) throw new Refusal(`\`${expression}\` cannot group the rows. ${mistake?.message ?? ''}`);
  return { ...step, text: expression };
}
