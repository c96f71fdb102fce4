import type { LoadPlan, Strategy, Upstream } from '../analysis/plan';
import { Failure, messageOf } from '../failure';
import { labelOf } from '../pipeline/database/reader';
import { chooseFiles } from '../pipeline/intake/choose';
import { openRun, runLoad } from '../pipeline/load';
import { type LoadRequest, type LoadRun, noLessons } from '../pipeline/load-run';
import { Warehouse } from '../warehouse/warehouse';
import { code, counted, listed } from '../words';
import { feeding, identifyRun } from './run';
import { Spec, type SpecFile } from './spec';

export interface Explanation {
  name: string;
  /** What the next run would read and do, in words. */
  steps: string[];
  /** The statements of a rehearsal on the first rows of each file. */
  sql: string[];
}

const ROWS_REHEARSED = 1000;

const EFFECTS: Record<Strategy, string> = {
  once: 'Loads the table on its first successful run, and leaves it alone after that.',
  replace: "Makes the table the source's valid rows, and nothing else.",
  'replace by': 'Replaces the groups that each new or changed file holds, and leaves the others.',
  append: 'Only adds rows.',
  upsert: 'Inserts new keys, and updates known ones.',
  mirror: 'Inserts new keys, updates known ones, and deletes those that left the source.',
};

export async function explainSpec(file: SpecFile, loads: string[]): Promise<Explanation[]> {
  const spec = new Spec(file);
  const plans = spec.loadsToRun(loads);
  return Warehouse.use(spec.warehousePath, { mode: 'rehearse' }, async (warehouse) => {
    const identity = await identifyRun(spec, warehouse);
    const explanations = [];
    for (const plan of plans) {
      const request = {
        warehouse,
        identity,
        plan,
        place: spec.place,
        options: {},
        rehearsed: feeding(plan, spec.plan.loads),
      };
      const reading = await warehouse
        .transaction(() => readingOf(request), { rehearsal: true })
        .catch((error: unknown) => {
          if (error instanceof Failure) return [`Would fail: ${messageOf(error)}`];
          throw error;
        });
      const { sql, error } = await rehearse(request);
      const failure = error && !reading[0]?.startsWith('Would fail') ? [`Would fail: ${error}`] : [];
      explanations.push({ name: plan.name, steps: [...reading, ...clausesOf(plan), ...failure], sql });
    }
    return explanations;
  });
}

async function readingOf(request: LoadRequest): Promise<string[]> {
  // The tables that it reads may not be there until the loads before it have run.
  const { upstream } = request.plan;
  const run = await openRun(request, noLessons(), false);
  const selections = upstream ? [] : await chooseFiles(run);
  const paths = selections.flat().map(({ path }) => path);
  const how = !run.takesSnapshots ? '' : selections.length > 1 ? ', each as a snapshot of its own' : ' as one snapshot';
  const { rows, pending } = run.totalsBefore;
  return [
    run.table.exists
      ? `The table has ${counted(rows, 'row')}, and ${counted(pending, 'row waits', 'rows wait')} for review.`
      : 'The table does not exist yet.',
    upstream
      ? describeUpstream(upstream, run)
      : paths.length > 0
        ? `Reads ${listed(paths, 10)}${how}.`
        : 'Finds no new or changed file to read.',
    ...(run.hasSpecChanged ? ['The spec has changed since the last run, so pending rows are checked again.'] : []),
    ...run.notices,
  ];
}

function describeUpstream(upstream: Upstream, { plan, state }: LoadRun): string {
  const { strategy, date = '', lookback } = plan;
  if (upstream.kind === 'database') {
    const reached = state.watermark?.value;
    if (reached === undefined) return `Reads all of ${labelOf(upstream)}.`;
    const keys =
      strategy === 'mirror' ? ' Fetches every key with its date too, to find deletes and older changes.' : '';
    return `Asks ${labelOf(upstream)} for the rows with no ${code(date)}, or one from ${reached} less the lookback${lookback ? ` of ${lookback.text}` : ''}.${keys}`;
  }
  if (upstream.kind === 'query') return 'Evaluates its query whole, and compares the result with the table.';
  return `Reads ${strategy === 'mirror' ? 'the rows that changes have touched in ' : ''}${code(upstream.table)}, if anything has changed.`;
}

function clausesOf({
  strategy,
  key,
  date,
  steps,
  rules,
  deleteWhen,
  keysFrom,
  links,
  keepsHistory,
  reconcile,
  backfill,
}: LoadPlan): string[] {
  const verbs = { skip: 'Skips a row', warn: 'Warns of a row', trap: 'Traps a row', fail: 'Fails the load' };
  const newest = date ? `the newest ${code(date)} wins, and then the later delivery` : 'the later delivery wins';
  return [
    'Converts each value exactly, or traps its row.',
    ...links.map(
      ({ name, table, on }) => `Finds ${code(name)} in ${code(table)}, by ${listed(on.map(({ own }) => code(own)))}.`,
    ),
    ...steps.map(({ text }) => `Applies ${code(text)}.`),
    ...rules.map(({ action, name, text }) => `${verbs[action]} when ${code(text)} (${name}).`),
    ...(key.length > 0
      ? [
          `Identifies a row by ${listed(
            key.map(({ column }) => code(column)),
            10,
          )}${strategy === 'upsert' ? `; ${newest}` : ''}.`,
        ]
      : []),
    EFFECTS[strategy],
    ...(deleteWhen ? ['Deletes the key of a row that meets `delete when`.'] : []),
    ...(keysFrom
      ? [`Deletes the keys that ${keysFrom.path ? `'${keysFrom.path}'` : '`keys from`'} does not list.`]
      : []),
    ...(keepsHistory ? ['Keeps every version of each key in its history.'] : []),
    ...(reconcile ? ['Checks counts and sums, by group, before it commits.'] : []),
    ...(backfill
      ? [`A first load or a rebuild goes group by group of ${code(backfill.column)}, and commits each.`]
      : []),
  ];
}

async function rehearse(request: LoadRequest): Promise<{ sql: string[]; error: string | null }> {
  const { session } = request.warehouse;
  const sql: string[] = [];
  session.onStatement = (statement) => {
    // Only the last attempt counts.
    if (statement === 'begin') sql.length = 0;
    else if (statement !== 'rollback') sql.push(statement);
  };
  // With most rows left out, the guards would only mislead.
  const { error } = await runLoad({ ...request, options: { dryRun: true, force: true }, rowLimit: ROWS_REHEARSED });
  session.onStatement = undefined;
  return {
    sql: sql.filter(
      (statement) =>
        !/^\s*(create schema|(insert into|update|delete from) _loadspec\.(runs|states|deliveries))/.test(statement),
    ),
    error,
  };
}
