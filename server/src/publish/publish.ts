import type { LoadPlan, Target } from '../analysis/plan';
import { messageOf } from '../failure';
import type { LoadReport, Publication } from '../protocol';
import type { Place } from '../sources/place';
import { identifier } from '../sql/quote';
import { namesInUse } from '../warehouse/format';
import { plainly } from '../warehouse/machine';
import { countRuns, recordIfPossible, recordPublished, type RunIdentity } from '../warehouse/runs';
import { readState } from '../warehouse/state';
import type { Warehouse } from '../warehouse/warehouse';
import { Edition } from './edition';
import { publishFile } from './files/file';
import type { Done, Job, Undone } from './job';

/** Brings the targets of a spec's loads up to date with what is committed. It compares, so it is never told what changed. */
export class Publisher {
  private readonly undone = new Map<string, Undone>();

  constructor(
    private readonly warehouse: Warehouse,
    private readonly place: Place,
    /** The spec's file, relative to the warehouse. */
    private readonly spec: string,
  ) {}

  /** A target that fails is reported, and stops no other. */
  private async publish({ name: load, publish: targets = [] }: LoadPlan, force = false): Promise<Publication[]> {
    const { warehouse, place } = this;
    const standing = targets.length > 0 ? await this.standingOf(load) : 'unready';
    if (standing === 'unready') return [];
    const edition = standing === 'loaded' ? await Edition.open(warehouse.session, load) : undefined;
    const job = { warehouse, place, load, edition, force, undone: this.undone.get(load) };
    const publications: Publication[] = [];
    for (const target of targets) {
      const name = nameOf(target);
      try {
        const done = await deliver(job, target);
        if (done) publications.push({ load, target: name, status: 'ok', message: `Published to ${name}: ${done}.` });
      } catch (error) {
        publications.push(failedPublication(load, target, messageOf(plainly(error))));
      }
    }
    return publications;
  }

  /** Publishes after a load's run, and adds what became of that to its report and its record. */
  async afterRun(plan: LoadPlan, identity: RunIdentity, report: LoadReport, force = false): Promise<LoadReport> {
    const started = performance.now();
    const published = await this.publish(plan, force && report.status === 'ok').catch((error: unknown) =>
      // What stopped the load has made the warehouse unreadable for now, and is told once.
      report.status === 'ok' ? failedPublications(plan, error) : [],
    );
    if (published.length === 0) return report;
    const failures = published.filter(({ status }) => status === 'failed').map(({ message }) => message);
    const error = [...(report.error === null ? [] : [report.error]), ...failures].join('\n') || null;
    const seconds = Math.round(report.seconds * 1000 + performance.now() - started) / 1000;
    const whole = { ...report, published, error, seconds };
    await recordIfPossible(this.warehouse, identity, whole);
    return whole;
  }

  /** Publishes those of the loads that have had a part in this run or a later one. */
  async afterRuns(plans: LoadPlan[], firstRun: number | null): Promise<Publication[]> {
    const { session, isSetUp } = this.warehouse;
    const publications = [];
    for (const plan of isSetUp && firstRun !== null ? plans.filter(({ publish }) => publish) : []) {
      try {
        if ((await countRuns(session, plan.name, { from: firstRun ?? 0 })) === 0) continue;
        const published = await this.publish(plan);
        publications.push(...published);
        // As with `recordIfPossible`, the report matters more than the record.
        if (published.length > 0) await recordPublished(session, plan.name, published).catch(() => undefined);
      } catch (error) {
        publications.push(...failedPublications(plan, error));
      }
    }
    return publications;
  }

  /** Call before a run is taken back, so that tables need be sent only the rows that it had changed. */
  async beforeUndo({ name: load, publish = [] }: LoadPlan, run: number): Promise<void> {
    const { session } = this.warehouse;
    if (!publish.some(({ kind }) => kind === 'table') || (await this.standingOf(load)) !== 'loaded') return;
    const edition = await Edition.open(session, load);
    const keys = await edition.keysChangedFrom(run);
    if (keys === undefined) return;
    const kept = `temp.${identifier(`${load}:undone`)}`;
    await session.run(`create temp table ${kept} as ${keys}`);
    this.undone.set(load, { version: edition.version, keys: `from ${kept}` });
  }

  private async standingOf(load: string): Promise<'loaded' | 'undone' | 'unready'> {
    const { session, isSetUp } = this.warehouse;
    if (!isSetUp) return 'unready';
    const state = await readState(session, load);
    if (state)
      return !state.rebuild && state.owner === this.spec && (await namesInUse(session)).has(load)
        ? 'loaded'
        : 'unready';
    return (await countRuns(session, load, { undone: true })) > 0 ? 'undone' : 'unready';
  }
}

/** A report with what was published, if anything was. */
export function withPublished<Report extends { published?: Publication[] }>(
  report: Report,
  published: Publication[],
): Report {
  return published.length > 0 ? { ...report, published } : report;
}

export function failedPublications({ name, publish = [] }: LoadPlan, error: unknown): Publication[] {
  return publish.map((target) => failedPublication(name, target, messageOf(error)));
}

function failedPublication(load: string, target: Target, cause: string): Publication {
  const name = nameOf(target);
  const message = `The table \`${load}\` is committed, but publishing it to ${name} failed; the next run catches up. ${cause}`;
  return { load, target: name, status: 'failed', message };
}

/** Refuses a variable that is not set, which is best met before anything runs. */
export function checkTargets({ publish = [] }: LoadPlan, place: Place): void {
  for (const target of publish) {
    if (target.kind === 'file') place.split(target.path);
    else place.addressOf(target.connection);
  }
}

async function deliver(job: Job, target: Target): Promise<Done> {
  if (target.kind === 'file') return publishFile(job, target.path);
  const { publishTable } = await import('./tables/table');
  return publishTable(job, target.connection, target.table);
}

function nameOf(target: Target): string {
  return target.kind === 'file' ? target.path : [target.connection.name, ...target.table].join('.');
}
