import { isDated } from '../analysis/paths';
import type { LoadPlan, Upstream } from '../analysis/plan';
import type { Counts, LoadReport, RunOptions, WarningCount } from '../protocol';
import type { Proof } from '../sources/part';
import type { Place } from '../sources/place';
import { Journal } from '../warehouse/journal';
import type { Records } from '../warehouse/records';
import type { RunIdentity } from '../warehouse/runs';
import type { Session } from '../warehouse/session';
import type { LoadState } from '../warehouse/state';
import { trappedTable } from '../warehouse/trapped';
import type { Warehouse } from '../warehouse/warehouse';
import { meaningOf } from './columns/meaning';
import { Schema } from './columns/schema';
import type { Deliveries } from './intake/deliveries';
import type { OtherTable } from './links/tables';
import { Table } from './table';

export interface LoadRequest {
  warehouse: Warehouse;
  identity: RunIdentity;
  plan: LoadPlan;
  place: Place;
  options: RunOptions;
  /** In a dry run, the loads that this one depends on. They run again inside its transaction, to be taken back with it. */
  rehearsed?: LoadPlan[];
  /** Records that were read for all loads at once. Each serves for one attempt, which may change it. */
  readAhead?: Map<string, Records>;
  /** What this run has done to the load already. */
  carried?: LoadReport;
  /** Read only about this many rows of each file. */
  rowLimit?: number;
  /** `from` and `to` are the share of the load's work that the step starts and ends at. */
  onStep?: (step: string, from: number, to: number) => void;
}

/** What an attempt at a load found out too late. The next attempt starts with it. */
export interface Lessons {
  /** Files that do not have one row on each line. */
  uneven: Set<string>;
  /** Files of which nothing is read in place, not even their lines. */
  irregular: Set<string>;
  /** What is known of the files that are read in place. */
  proofs: Map<string, Proof>;
  /** Snapshots to pass over, with the reason. */
  refused: Map<string, string>;
  /** Undeclared columns whose type turned out to be another. */
  types: Map<string, string>;
  /** Whether the stored rows are too long to be fetched in little memory. */
  needsMemory?: boolean;
  /** Whether DuckDB's threads have taken a line inside a quoted value for a row. */
  needsOneThread?: boolean;
}

export function noLessons(): Lessons {
  return { uneven: new Set(), irregular: new Set(), proofs: new Map(), refused: new Map(), types: new Map() };
}

/** Ends an attempt. DuckDB has no savepoints, so going back means starting the transaction again. */
export class StartAgain extends Error {}

export function noCounts(): Counts {
  const outcomes = {
    inserted: 0,
    updated: 0,
    unchanged: 0,
    superseded: 0,
    skipped: 0,
    trapped: 0,
    rejected: 0,
    delete_marks: 0,
  };
  return { read: 0, ...outcomes, deleted: 0, released: 0, warned: 0, pending: 0, rows: 0 };
}

/** How a database is reached says nothing about what becomes of its rows. */
function withoutAddress(upstream: Upstream | undefined): unknown {
  return upstream?.kind === 'database' ? upstream.relation : upstream;
}

/** One attempt at one load: what all the steps of the pipeline share. */
export class LoadRun {
  readonly session: Session;
  readonly plan: LoadPlan;
  readonly options: RunOptions;
  readonly number: number;
  /** What the load will remember. */
  readonly state: LoadState;
  readonly schema: Schema;
  readonly table: Table;
  readonly journal: Journal;

  /** The tables that it reads, by name. */
  readonly others = new Map<string, OtherTable>();

  readonly counts = noCounts();
  totalsBefore = { rows: 0, pending: 0 };
  readonly notices = new Set<string>();
  traps = new Map<string, number>();
  warnings = new Map<string, WarningCount>();
  /** What the guards look at: rows trapped that were not pending before, and rows that left unasked. */
  readonly guarded = { trapped: 0, deleted: 0 };
  /** Rows of a later delivery that lost to a stored version with other values. */
  stale = 0;
  /** Rows from review that passed, and lost to a newer version of their key. */
  outdated = 0;
  decided?: LoadReport['decided'];
  reconciled?: number;
  /** Whether the source has brought something new. */
  hasNews = false;
  isBackfillDue = false;
  hasBackfilled = false;
  /** In a backfill: the group under way, and a notice of what has been committed. */
  group?: string;
  committed?: string;
  /** Whether there is anything for an undo to take back. */
  hasChanged = false;
  /** The share of the load's work that is done, and the share that the present batch is. */
  share: [number, number] = [0, 1];

  constructor(
    readonly request: LoadRequest,
    readonly lessons: Lessons,
    /** What the load remembered. Absent before its first run. */
    readonly previous: LoadState | undefined,
    readonly deliveries: Deliveries,
  ) {
    this.plan = request.plan;
    // A rebuild that was interrupted goes on.
    this.options = { ...request.options, full: request.options.full || previous?.rebuild !== undefined };
    this.session = request.warehouse.session;
    this.number = request.identity.number;
    const first = {
      key: [],
      columns: [],
      since: 0,
      snapshot: [],
      keyList: [],
      waitingDeletes: 0,
      nextRow: 1,
      has: {},
      journals: [],
      versions: [],
      seen: {},
      lastNews: '',
    };
    this.state = {
      ...structuredClone(previous ?? first),
      owner: request.identity.spec,
      meaning: meaningOf({
        ...this.plan,
        limits: undefined,
        reconcile: undefined,
        backfill: undefined,
        dependsOn: undefined,
        lookback: undefined,
        publish: undefined,
        upstream: withoutAddress(this.plan.upstream),
        keysUpstream: withoutAddress(this.plan.keysUpstream),
      }),
      strategy: this.plan.strategy,
      path: this.plan.source.path,
    };
    this.schema = new Schema(this.plan, this.state.columns);
    this.table = new Table(this);
    this.journal = new Journal(this.session, this.plan.name, this.number, this.state.journals);
    if (request.carried) this.carryOver(request.carried);
  }

  get hasSpecChanged(): boolean {
    return this.previous !== undefined && this.previous.meaning !== this.state.meaning;
  }

  /** Whether each delivery is the whole truth. */
  get takesSnapshots(): boolean {
    return this.plan.strategy === 'replace' || this.plan.strategy === 'mirror';
  }

  /** Whether a stored row is never replaced. */
  get onlyAdds(): boolean {
    return this.plan.strategy === 'append' || this.plan.strategy === 'once';
  }

  /** Whether a stored row is as recent as the last file that repeated it. */
  get goesByRepeats(): boolean {
    return this.plan.strategy === 'upsert' || this.plan.strategy === 'replace by';
  }

  /** Fingerprints do not compress, so rows get theirs from the start only where most will need it. */
  get storesHash(): boolean {
    if (!this.hasKey) return this.plan.strategy !== 'append';
    return this.goesByRepeats && (isDated(this.plan.source.path) || this.schema.untracked.length > 0);
  }

  /** Under `once`, from the end of the first load. */
  get isLeftAlone(): boolean {
    return (
      this.plan.strategy === 'once' && this.previous !== undefined && !this.options.full && !this.previous.backfill
    );
  }

  get readsDatabase(): boolean {
    return this.plan.upstream?.kind === 'database';
  }

  get readsWarehouse(): boolean {
    return this.plan.upstream !== undefined && !this.readsDatabase;
  }

  /** A digest of the clauses that decide what a file's rows and values are. */
  get reading(): string {
    const { source, ignore, columns } = this.plan;
    return meaningOf([
      { ...source, path: '', except: [] },
      ignore,
      columns.map((column) => ({ ...column, presence: '' })),
    ]);
  }

  get hasKey(): boolean {
    return this.plan.key.length > 0;
  }

  readonly notify = (notice: string): void => void this.notices.add(notice);

  /** `from` and `to` are the share of the batch's work that the step starts and ends at. */
  step(what: string, from: number, to: number): void {
    const [before, width] = this.share;
    this.request.onStep?.(this.group ? `${this.group}: ${what}` : what, before + from * width, before + to * width);
  }

  /** Whether deletes that waited for a row with no readable key may go ahead now. */
  async mayApplyWaiting(): Promise<boolean> {
    if (this.state.waitingDeletes === 0) return false;
    return (
      this.options.force ||
      (await this.session.count(`${trappedTable(this.plan.name)} where status = 'pending' and key is null`)) === 0
    );
  }

  startAgainWith(learn: (lessons: Lessons) => void): never {
    learn(this.lessons);
    throw new StartAgain();
  }

  private carryOver({ counts, notices, traps, warnings, reconciled }: LoadReport): void {
    Object.assign(this.counts, counts);
    notices.forEach(this.notify);
    for (const { rule, rows } of traps) this.traps.set(rule, rows);
    for (const warning of warnings) this.warnings.set(warning.rule, warning);
    this.reconciled = reconciled;
  }
}
