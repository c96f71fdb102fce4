import { identifier, literal } from '../../sql/quote';
import { type Fitting, Learner } from '../columns/learner';
import { evaluate, type Recipe } from '../evaluate/evaluate';
import { Fate, flagText } from '../evaluate/flags';
import { withPlainFields } from '../intake/plain';
import { rawRowsOf } from '../intake/read';
import type { LoadRun } from '../load-run';
import { honourDecisions } from '../traps/honour';
import { type Input, isCareful, settingOf } from './input';
import { Staged } from './staged';

/** All that the load's clauses do to its own rows. */
export function fullRecipe({ schema, takesSnapshots, readsWarehouse }: LoadRun): Recipe {
  return {
    columns: schema.sourceColumns,
    steps: schema.steps,
    hasKey: true,
    hasRules: true,
    identity: takesSnapshots && !readsWarehouse ? 'text' : 'values',
  };
}

/** Evaluates rows, again as often as their values teach something about their columns. */
export async function stage(run: LoadRun, input: Input, recipe = fullRecipe(run)): Promise<Staged> {
  const learner = new Learner(run, input.raw, input.source, input.isRereading);
  await learner.guess(input.newcomers ?? []);
  for (;;) {
    const staged = await attempt(run, input, recipe).catch((error: unknown) => learner.reconsider(error));
    if (!staged) continue;
    await staged.publish();
    if (recipe.hasRules && !input.isCorrected && run.state.has.decisions) await honourDecisions(run, staged, recipe);
    if (!(await teach(run, staged, learner))) return staged;
  }
}

async function attempt(run: LoadRun, input: Input, recipe: Recipe): Promise<Staged> {
  const plain = input.parts?.some(({ part }) => part.inPlace)
    ? await withPlainFields(run, input.parts, input.source)
    : undefined;
  try {
    const raw = plain ? rawRowsOf(run, plain.parts, input.source) : input.raw;
    const staged = new Staged(run, input, await evaluate(settingOf(run, { ...input, raw }), recipe));
    const filling = staged.fill();
    plain?.proveRest();
    await filling;
    return staged;
  } finally {
    await plain?.confirm();
  }
}

/** Shows the learner what did not fit, and gives whether it learned anything. */
async function teach({ session, schema, table }: LoadRun, staged: Staged, learner: Learner): Promise<boolean> {
  if (!staged.hasMisfits) return false;
  const { flags } = staged;
  const flagged = `temp.staged where _flags is not null and _fate <> ${Fate.rejected}`;
  const checks = flags.filter(({ misfitOf }) => misfitOf);
  const raised = await staged.raisedIn(flagged, checks);
  const columns = schema.columns.filter(({ name }) => raised.some(({ misfitOf }) => misfitOf === name));
  const plain = columns.filter(({ habits }) => !habits.isSpelled);
  for (const { habits } of plain) habits.isSpelled = true;
  if (plain.length > 0 && !isCareful(staged.input)) return true;

  const open = raised.filter(({ misfitOf }) =>
    columns.some((column) => column.name === misfitOf && learner.isOpen(column)),
  );
  if (open.length === 0) return false;
  // How a reviewer spells says nothing about how the source does.
  const isOfSource = `_standing is null and ${!staged.input.isCorrected}`;
  const misfits = `select unnest([${open.map(({ misfitOf }) => literal(misfitOf)).join(', ')}]) as name, case when ${isOfSource} then _file end as _file,
    unnest([${open.map((flag) => flagText(flags, flag)).join(', ')}]) as text, ${isOfSource} and _fate <> ${Fate.skipped} as matters from ${flagged}`;
  return learner.revise(misfits, async (column) => {
    const sources = [`select ${identifier(column.name)} as value from temp.staged`, ...table.valuesOf(column)];
    const length = (value: string): string => `strlen(ltrim(split_part(${value}::varchar, '.', 1), '-'))`;
    const summaries = sources.map(
      (sql) =>
        `select count(value) as n, greatest(${length('min(value)')}, ${length('max(value)')}) as digits from (${sql})`,
    );
    const [fitting] = await session.rows<Fitting>(
      `select sum(n)::bigint as count, coalesce(max(digits), 0) as digits from (${summaries.join(' union all ')})`,
    );
    return fitting as Fitting;
  });
}
