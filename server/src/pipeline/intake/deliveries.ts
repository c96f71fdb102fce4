import { type SourceFile, stampOf } from '../../sources/files';
import { beginsWith, digestOf } from '../../sources/bytes';
import { fetchFiles } from '../../sources/fetch';
import { FileChanged } from '../../sources/part';
import { lookUp } from '../../sql/compose';
import { literal } from '../../sql/quote';
import {
  type Delivery,
  nextDeliveryId,
  renameDelivered,
  writeDeliveries,
  writeStamps,
} from '../../warehouse/deliveries';
import type { Records } from '../../warehouse/records';
import type { Session } from '../../warehouse/session';

/** Some file systems keep times to two seconds, so a file this fresh could change again and keep its stamp. */
const FRESH_MILLISECONDS = 2000;

/** The files that a load has taken in, and those that this run takes in. */
export class Deliveries {
  readonly added: Delivery[] = [];
  private readonly files = new Map<Delivery, SourceFile>();
  private readonly restamped: Delivery[] = [];
  private readonly byId: Map<number, Delivery>;
  /** The contents that each file has had, oldest first, by role and name and by role and path. */
  private readonly histories = new Map<string, Delivery[]>();

  private constructor(
    /** Of earlier runs, since the last rebuild. */
    readonly earlier: Delivery[],
    all: Delivery[],
    /** The id that the next one will get. */
    public nextId: number,
  ) {
    this.byId = new Map(all.map((delivery) => [delivery.id, delivery]));
    for (const delivery of earlier) {
      for (const key of keysOf(delivery.role, delivery)) {
        if (!this.histories.get(key)?.push(delivery)) this.histories.set(key, [delivery]);
      }
    }
  }

  static async of(session: Session, { state, deliveries: all }: Records): Promise<Deliveries> {
    const since = state?.since ?? 0;
    return new Deliveries(
      all.filter(({ id, status }) => id >= since && status !== 'partial'),
      all,
      await nextDeliveryId(session),
    );
  }

  /** Those from before the last rebuild too: a decided row may be from then. */
  get all(): Delivery[] {
    return [...this.byId.values()];
  }

  get(id: number): Delivery {
    return this.byId.get(id) as Delivery;
  }

  pathOf(id: number): string {
    return this.byId.get(id)?.path ?? 'the stored rows';
  }

  /** What earlier runs took in from this file. A file is known by its path, or else by its name, in a folder that moved. */
  historyOf(role: Delivery['role'], file: { name: string; path: string }): Delivery[] {
    return (
      keysOf(role, file)
        .map((key) => this.histories.get(key))
        .find(Boolean) ?? []
    );
  }

  /** The delivery that has the file's present content, if its last one does. */
  async current(role: Delivery['role'], file: SourceFile): Promise<Delivery | undefined> {
    const last = this.historyOf(role, file).at(-1);
    if (last?.size !== file.size) return undefined;
    if (last.stamp === file.stamp) return last;
    if (!(await beginsWith(file, last))) return undefined;
    last.stamp = trustedStamp(file);
    if (last.stamp) this.restamped.push(last);
    return last;
  }

  /** `current` for many files. The objects that only their content can tell about are downloaded together. */
  async currentOfAll(role: Delivery['role'], files: SourceFile[]): Promise<(Delivery | undefined)[]> {
    await fetchFiles(
      files.filter((file) => {
        const last = this.historyOf(role, file).at(-1);
        return last?.size === file.size && last.stamp !== file.stamp;
      }),
    );
    const found = [];
    for (const file of files) found.push(await this.current(role, file));
    return found;
  }

  /** Whether its file has since come again without some of the rows that it had. */
  isOverwritten(id: number): boolean {
    const delivery = this.get(id);
    const history = this.historyOf('rows', delivery);
    const now = this.added.filter((other) => other.role === 'rows' && this.historyOf('rows', other) === history);
    return [...history, ...now].some((later) => later.id > id && later.overwrites);
  }

  add(role: Delivery['role'], file: SourceFile, status: Delivery['status'] = 'loaded'): Delivery {
    const { name, path, fileDate, size } = file;
    const unknown = {
      digest: '',
      reading: '',
      columns: null,
      rows: 0,
      firstRow: null,
      allRows: null,
      overwrites: false,
    };
    const delivery = {
      id: this.nextId++,
      role,
      name,
      path,
      fileDate,
      size,
      stamp: trustedStamp(file),
      status,
      ...unknown,
    };
    this.added.push(delivery);
    this.files.set(delivery, file);
    this.byId.set(delivery.id, delivery);
    return delivery;
  }

  /** The delivery that has the file's present content, be it an earlier one or this run's, and else a new one. */
  async again(file: SourceFile): Promise<Delivery> {
    const added = this.added.findLast(
      (delivery) => this.files.get(delivery)?.stamp === file.stamp && delivery.path === file.path,
    );
    return added ?? (await this.current('rows', file)) ?? this.add('rows', file);
  }

  /** A table or a query of the warehouse, read now. */
  addTable(name: string, reading: string): Delivery {
    const delivery = this.add('rows', {
      absolute: name,
      path: name,
      name,
      fileDate: null,
      size: -1,
      stamp: '',
      modified: 0,
    });
    this.files.delete(delivery);
    return Object.assign(delivery, { reading });
  }

  /** The file that one of this run's deliveries came from. */
  fileOf(delivery: Delivery): SourceFile {
    return this.files.get(delivery) as SourceFile;
  }

  /** SQL for something about the delivery whose id is `sql`, which is one of `ids`. */
  lookUp(sql: string, ids: number[], about: (delivery: Delivery) => string | null | undefined): string {
    return lookUp(
      sql,
      ids.map((id) => [id, literal(about(this.get(id)))]),
    );
  }

  /** Starts on the digests of these deliveries, to run beside DuckDB. `seal` meets any error. */
  digestAhead(ids: number[]): void {
    const files = ids.flatMap((id) => this.files.get(this.get(id)) ?? []);
    (async () => {
      for (const file of files) await digestOf(file);
    })().catch(() => undefined);
  }

  /** Fails if a file has changed since the run found it. Each is looked at once, when it has been read. */
  async seal(): Promise<void> {
    for (const [delivery, file] of [...this.files].filter(([{ digest }]) => digest === '')) {
      const digest = hasChanged(file) ? '' : await digestOf(file);
      if (hasChanged(file)) throw new FileChanged(file.path);
      delivery.digest = digest;
    }
  }

  /** Earlier files had the column under its old name. */
  async rename(session: Session, load: string, old: string, name: string): Promise<void> {
    for (const delivery of this.earlier)
      delivery.columns &&= delivery.columns.map((other) => (other === old ? name : other));
    await renameDelivered(session, load, old, name);
  }

  async save(session: Session, load: string, run: number, isPartial: boolean): Promise<void> {
    await writeDeliveries(
      session,
      load,
      run,
      isPartial ? this.added.map((delivery) => ({ ...delivery, status: 'partial' })) : this.added,
    );
    await writeStamps(session, this.restamped);
  }
}

function keysOf(role: string, { name, path }: { name: string; path: string }): string[] {
  return [`${role} at ${path}`, `${role} named ${name}`];
}

/** A download has made sure of an object. */
function hasChanged({ fetch, absolute, stamp }: SourceFile): boolean {
  return !fetch && stampOf(absolute) !== stamp;
}

/** An object's stamp has its ETag, which tells contents apart however fresh they are. */
function trustedStamp({ stamp, modified, fetch }: SourceFile): string | null {
  return fetch || Math.abs(Date.now() - modified) > FRESH_MILLISECONDS ? stamp : null;
}
