import { isPattern } from '../../analysis/paths';
import type { FileSource } from '../../analysis/plan';
import { Failure } from '../../failure';
import { fetchFiles } from '../../sources/fetch';
import { listFiles, noFilesMessage, orderOf, type SourceFile } from '../../sources/files';
import { counted, listed } from '../../words';
import { changedLinks } from '../links/touched';
import type { LoadRun } from '../load-run';

/** All that a source of the load names now. */
export function filesOf({ plan, request }: LoadRun, source = plan.source): Promise<SourceFile[]> {
  return listFiles(source, request.place, request.warehouse.scratch);
}

/** The files to read: each list is a snapshot, or, where the strategy takes none, all that is new. */
export async function chooseFiles(run: LoadRun): Promise<SourceFile[][]> {
  const selections = await selectAmong(run, await filesOf(run));
  const objects = selections.flat().filter(({ fetch }) => fetch);
  if (objects.length > 0) run.step(`downloading ${counted(objects.length, 'object')}`, 0, 0);
  // Before any is read, so that a fault of the store is never taken for a snapshot's, and passed over.
  await fetchFiles(objects);
  return selections;
}

async function selectAmong(run: LoadRun, files: SourceFile[]): Promise<SourceFile[][]> {
  const { plan, previous, options, deliveries } = run;
  if (run.isLeftAlone) return leaveAlone(run, files);
  const mayBeEmpty =
    !run.takesSnapshots &&
    plan.strategy !== 'once' &&
    isPattern(plan.source.path) &&
    previous?.path === plan.source.path;
  if (files.length === 0 && (!mayBeEmpty || options.full))
    throw new Failure(noFilesMessage(plan.source, run.request.place));
  const isEach = plan.source.scope === 'each';
  run.hasNews = options.full || (await changedAmong(run, 'rows', files)).length > 0;
  if (options.full || (plan.strategy === 'once' && isEach)) return [isEach ? files.slice(-1) : files];
  if (!run.takesSnapshots) {
    const changed = await changedAmong(run, 'rows', files);
    return changed.length > 0 ? [changed] : [];
  }
  const mustReread = run.hasSpecChanged || changedLinks(run).length > 0 || (await run.mayApplyWaiting());
  if (!isEach) return mustReread || !(await areSame(run, 'rows', files, run.state.snapshot)) ? [files] : [];

  const applied =
    previous?.path === plan.source.path ? run.state.snapshot.map((id) => deliveries.get(id)).at(-1) : undefined;
  const changed = await changedAmong(run, 'rows', files);
  const late = changed.filter((file) => applied && orderOf(file) < orderOf(applied));
  // Their content is recorded too.
  await fetchFiles(late);
  for (const file of late) {
    deliveries.add('rows', file, 'passed over');
    run.notify(`Passed over ${file.path}: it sorts before ${applied?.path}, a snapshot that has been applied.`);
  }
  const next = changed.filter((file) => !late.includes(file));
  if (next.length > 0 || !mustReread) return next.map((file) => [file]);
  const again = applied ? files.find((file) => file.name === applied.name) : files.at(-1);
  if (again) return [[again]];
  if (!run.hasSpecChanged && !options.force) {
    run.notify(
      `The last snapshot, ${applied?.path}, is gone, so the stored rows wait for the next one to be evaluated again.`,
    );
    return [];
  }
  throw new Failure(
    `The last snapshot, ${applied?.path}, is gone, so it cannot be evaluated again. Put it back, deliver a newer one, or rebuild from what is there with \`--full\`.`,
  );
}

/** The files of the list of live keys, and whether it is another list than last time. */
export async function chooseKeyList(
  run: LoadRun,
  source: FileSource,
): Promise<{ files: SourceFile[]; isNew: boolean }> {
  const found = await filesOf(run, source);
  if (found.length === 0) throw new Failure(`\`keys from\`: ${noFilesMessage(source, run.request.place)}`);
  const files = source.scope === 'each' ? found.slice(-1) : found;
  const [newest] = files;
  const applied = run.state.keyList.map((id) => run.deliveries.get(id)).at(-1);
  if (
    source.scope === 'each' &&
    newest &&
    applied &&
    orderOf(newest) < orderOf(applied) &&
    !run.hasSpecChanged &&
    !run.options.force
  ) {
    throw new Failure(
      `The last list of keys, ${applied.path}, is gone, and ${newest.path} is older. Put it back, or go by the older one with \`--force\`.`,
    );
  }
  return { files, isNew: !(await areSame(run, 'keys', files, run.state.keyList)) };
}

async function changedAmong(run: LoadRun, role: 'rows' | 'keys', files: SourceFile[]): Promise<SourceFile[]> {
  const current = await run.deliveries.currentOfAll(role, files);
  return files.filter((_, index) => !current[index]);
}

/** Whether these files, as they are now, are just those deliveries. */
async function areSame(run: LoadRun, role: 'rows' | 'keys', files: SourceFile[], ids: number[]): Promise<boolean> {
  const known = new Set(ids);
  for (const file of files) if (!known.has((await run.deliveries.current(role, file))?.id ?? 0)) return false;
  return files.length === ids.length;
}

async function leaveAlone(run: LoadRun, files: SourceFile[]): Promise<SourceFile[][]> {
  const changed = await changedAmong(run, 'rows', run.plan.source.scope === 'each' ? files.slice(-1) : files);
  const leftAlone = 'Under `strategy once` the table is left alone; `--full` loads it again.';
  if (files.length === 0) run.notify(`No file matches '${run.plan.source.path}' any more. ${leftAlone}`);
  if (changed.length > 0)
    run.notify(`${listed(changed.map(({ path }) => path))} changed after the table was loaded. ${leftAlone}`);
  return [];
}
