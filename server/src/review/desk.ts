import os from 'node:os';
import type { LoadPlan } from '../analysis/plan';
import { Failure } from '../failure';
import { openRun, runLoad } from '../pipeline/load';
import { type LoadRun, noLessons } from '../pipeline/load-run';
import { stage } from '../pipeline/stage/stage';
import type { Staged } from '../pipeline/stage/staged';
import { reasons } from '../pipeline/traps/describe';
import { corrected, keptInput } from '../pipeline/traps/items';
import type { Corrections, Decision, DecisionReport, DecisionRequest, ReviewFilter, Trial, Verdict } from '../protocol';
import type { Place } from '../sources/place';
import { anyOf } from '../sql/compose';
import { identifier, literal } from '../sql/quote';
import { nextRunNumber, type RunIdentity } from '../warehouse/runs';
import { readState } from '../warehouse/state';
import { filterSql, trappedTable } from '../warehouse/trapped';
import type { Warehouse } from '../warehouse/warehouse';
import { applyDecisions, type Outcome } from './apply';
import { COLUMNS_HAD, type HasSeen, mergeCorrections, vet } from './vet';

const PROBLEMS_LISTED = 100;
const DECISIONS = JSON.stringify([
  { id: 'varchar', verdict: 'varchar', corrections: 'json', note: 'varchar', decided_by: 'varchar' },
]);

/** Where a reviewer's decisions meet the warehouse. */
export class Desk {
  constructor(
    readonly warehouse: Warehouse,
    readonly plans: LoadPlan[],
    readonly place: Place,
    /** The spec's file, relative to the warehouse. */
    private readonly spec: string,
  ) {}

  /** A run of its own, with a transaction for each load. What cannot be applied is reported, and the rest is applied. */
  async decide(request: DecisionRequest, hasSeen: HasSeen = () => true): Promise<DecisionReport> {
    const { session, isSetUp } = this.warehouse;
    const identity = await this.nextRun();
    const report: DecisionReport = {
      run: null,
      approved: 0,
      rejected: 0,
      superseded: 0,
      repeated: 0,
      failed: 0,
      problems: [],
    };
    let unknown =
      'decisions' in request
        ? request.decisions.map((decision) => ({ ...decision, id: decision.id.trim().toLowerCase() }))
        : [];
    for (const plan of isSetUp ? this.plans : []) {
      const state = await readState(session, plan.name);
      if (!state) continue;
      let decisions: string | undefined;
      if ('all' in request) {
        decisions = await this.allOf(plan, request.all, request);
      } else if (unknown.length > 0) {
        const { accepted, repeated, problems, found } = await vet(session, plan.name, state.columns, unknown, hasSeen);
        unknown = unknown.filter(({ id }) => !found.has(id));
        Object.assign(report, {
          repeated: report.repeated + repeated,
          failed: report.failed + problems.length,
          problems: report.problems.concat(problems),
        });
        decisions = await this.listOf(accepted);
      }
      if (decisions === undefined) continue;
      const { approved, rejected, superseded, failed, problems } = await this.apply(
        plan,
        identity,
        decisions,
        'all' in request ? PROBLEMS_LISTED : 1e9,
      );
      Object.assign(report, {
        run: identity.number,
        approved: report.approved + approved,
        rejected: report.rejected + rejected,
        superseded: report.superseded + superseded,
        failed: report.failed + failed,
      });
      report.problems = report.problems.concat(problems);
    }
    const strangers = unknown.map(({ id }) => ({ id, message: 'No trapped row of this spec has that review id.' }));
    return { ...report, failed: report.failed + strangers.length, problems: report.problems.concat(strangers) };
  }

  /** What approving an item with these corrections would do. It writes nothing. */
  async tryCorrections(load: string, id: string, added: Corrections): Promise<Trial> {
    const { session } = this.warehouse;
    const run = await this.open(load);
    const items = `${trappedTable(load)} as i where id = ${literal(id)}`;
    const [item] = await session.rows<{ content: string; corrections: string | null; had: string[] | null }>(
      `select content, corrections, ${COLUMNS_HAD} from ${items}`,
    );
    if (!item) throw new Failure(`No trapped row of \`${load}\` has the review id ${id}.`);
    const corrections = mergeCorrections(item, run.schema.columns, added);
    if (typeof corrections === 'string') throw new Failure(corrections);
    const names = Object.keys(corrections);
    const staged = await this.evaluate(
      run,
      `select * replace (${literal(names.length > 0 ? JSON.stringify(corrections) : null)}::json as corrections) from ${items}`,
    );
    type Found = Omit<Trial, 'outcome'> & { evidence: { waivable: boolean; columns: string[] }[] };
    const [found] = await session.rows<Found>(`select ${reasons(staged)} from temp.staged as s`);
    const { evidence, ...why } = found as Found;
    const fails = run.plan.rules.some(({ name, action }) => action === 'fail' && why.rules.includes(name));
    const isWaived =
      !fails && evidence.every(({ waivable, columns }) => waivable && !columns.some((name) => names.includes(name)));
    return { outcome: evidence.length === 0 ? 'passes' : isWaived ? 'waived' : 'refused', ...why };
  }

  /** For a query of item ids, a query with `id` and `texts`: the values of the computed columns. */
  async computedValues(load: string, ids: string): Promise<{ names: string[]; sql: string }> {
    const run = await this.open(load);
    const names = run.plan.steps.filter(({ kind }) => kind === 'computed').map(({ column }) => column);
    if (names.length === 0) return { names, sql: `select id, []::varchar[] as texts from (${ids}) as ids(id)` };
    await this.evaluate(run, `from ${trappedTable(load)} where id in (${ids})`);
    return {
      names,
      sql: `select _item as id, [${names.map((name) => `${identifier(name)}::varchar`).join(', ')}] as texts from temp.staged`,
    };
  }

  private async nextRun(): Promise<RunIdentity> {
    return { number: await nextRunNumber(this.warehouse), spec: this.spec, startedAt: new Date() };
  }

  private async open(load: string): Promise<LoadRun> {
    const { warehouse, place } = this;
    const plan = this.plans.find(({ name }) => name === load);
    if (!plan || !warehouse.isSetUp || !(await readState(warehouse.session, load)))
      throw new Failure(`The load \`${load}\` has not run yet.`);
    return openRun({ warehouse, identity: await this.nextRun(), plan, place, options: {} }, noLessons());
  }

  /** Stages items as they are with their corrections. */
  private async evaluate(run: LoadRun, items: string): Promise<Staged> {
    const sql = `select * replace (${corrected('content', 'corrections')} as content), false as is_duplicate from (${items})`;
    return stage(run, keptInput(run, { sql, deliveries: run.deliveries.all.map(({ id }) => id), isCorrected: true }));
  }

  private async allOf(
    plan: LoadPlan,
    filters: ReviewFilter[],
    { verdict, note, by }: Verdict,
  ): Promise<string | undefined> {
    const matches = anyOf(filters.filter(({ load }) => load === plan.name).map(filterSql));
    const items = `${trappedTable(plan.name)} where status = 'pending' and ${matches}`;
    if ((await this.warehouse.session.count(items)) === 0) return undefined;
    const corrections = verdict === 'approve' ? 'corrections' : 'null::json';
    return `select id, ${literal(verdict)} as verdict, ${corrections} as corrections, ${literal(note)}::varchar as note, ${literal(by || userName())} as decided_by from ${items}`;
  }

  private async listOf(decisions: Decision[]): Promise<string | undefined> {
    if (decisions.length === 0) return undefined;
    const user = userName();
    const rows = decisions.map(({ id, verdict, corrections = {}, note, by }) => ({
      id,
      verdict,
      note,
      corrections: Object.keys(corrections).length > 0 ? corrections : undefined,
      decided_by: by || user,
    }));
    await this.warehouse.session.run(
      `create or replace temp table answers as select unnest(from_json($1, ${literal(DECISIONS)}), recursive := true)`,
      [JSON.stringify(rows)],
    );
    return 'from temp.answers';
  }

  private async apply(
    plan: LoadPlan,
    identity: RunIdentity,
    decisions: string,
    mostProblems: number,
  ): Promise<Outcome> {
    const { warehouse, place } = this;
    let outcome: Outcome | undefined;
    const { error } = await runLoad({ warehouse, identity, plan, place, options: {} }, async (run) => {
      outcome = await applyDecisions(run, decisions, mostProblems);
      run.decided = { approved: outcome.approved, rejected: outcome.rejected };
    });
    if (error !== null || !outcome) throw new Failure(`No decision on \`${plan.name}\` was applied. ${error}`);
    return outcome;
  }
}

function userName(): string {
  try {
    return os.userInfo().username;
  } catch {
    // A container's user may have no name.
    return 'unknown';
  }
}
