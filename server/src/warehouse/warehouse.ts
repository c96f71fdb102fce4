import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { literal } from '../sql/quote';
import { attachWhenFree } from './attach';
import { withSession } from './engine';
import { checkFormat, createBookkeeping } from './format';
import { plainly } from './machine';
import { placeAsNew, removeAbandoned, type Scratch, withDraft } from './scratch';
import { DETACH, EngineError, type Session } from './session';

export interface Access {
  /** `rehearse` can write, but makes no file where there is none; `read` finds an empty warehouse there. */
  mode: 'read' | 'write' | 'rehearse';
  waitSeconds?: number;
}

const RUNS_BETWEEN_COMPACTIONS = 5;

export class Warehouse {
  private readonly cleanUps: (() => Promise<void>)[] = [];

  private constructor(
    readonly path: string,
    readonly session: Session,
    readonly scratch: Scratch,
    /** Whether Loadspec's own records exist yet. */
    public isSetUp: boolean,
  ) {}

  /** The file is open, and locked, only while `work` runs. */
  static async use<Result>(
    file: string,
    access: Access,
    work: (warehouse: Warehouse) => Promise<Result>,
  ): Promise<Result> {
    return withSession(async (session, scratch) => {
      await attach(session, file, access);
      try {
        return await work(new Warehouse(file, session, scratch, await checkFormat(session, file)));
      } finally {
        // What was committed is safe even if this fails.
        await session.run(DETACH).catch(() => undefined);
      }
    });
  }

  /** DuckDB would merge the thinned and the newest row groups after every run, writing the same rows again and again. */
  async compactNowAndThen(run: number): Promise<void> {
    if (run % RUNS_BETWEEN_COMPACTIONS !== 0) await this.session.run('set global max_vacuum_tasks = 0');
  }

  /** Closing writes all changes into the file, so those of the last commit need not go to DuckDB's log first. */
  async expectLastCommit(): Promise<void> {
    await this.session.run(`set global checkpoint_threshold = '256KB'`);
  }

  /** Inside a `transaction`: makes what was done so far last, whatever becomes of the rest. */
  async commitAndGoOn(): Promise<void> {
    await this.commit();
    this.isSetUp = true;
    await this.session.run('begin');
  }

  /** Inside a `transaction`: for when it has ended, either way. `cleanUp` must not fail. */
  afterTransaction(cleanUp: () => Promise<void>): void {
    this.cleanUps.push(cleanUp);
  }

  /** All or nothing. A rehearsal is taken back even when it goes well. */
  async transaction<Result>(work: () => Promise<Result>, { rehearsal = false } = {}): Promise<Result> {
    await this.session.run('begin');
    try {
      if (!this.isSetUp) await createBookkeeping(this.session);
      const result = await work();
      await (rehearsal ? this.session.run('rollback') : this.commit());
      this.isSetUp ||= !rehearsal;
      return result;
    } catch (error) {
      // A commit that failed has ended the transaction already.
      await this.session.run('rollback').catch(() => undefined);
      throw error;
    } finally {
      for (const cleanUp of this.cleanUps.splice(0)) await cleanUp();
    }
  }

  private async commit(): Promise<void> {
    await this.session.run('commit').catch((error: unknown) => {
      // The changes are safe in DuckDB's log, and only moving them on into the file has failed.
      if (!(error instanceof EngineError && error.detail.includes('COMMIT succeeded and is durable'))) throw error;
    });
  }
}

async function attach(session: Session, file: string, { mode, waitSeconds }: Access): Promise<void> {
  const exists = fs.statSync(file, { throwIfNoEntry: false }) !== undefined;
  if (mode !== 'write' && !exists) {
    await session.run(`attach ':memory:' as warehouse; use warehouse`);
    return;
  }
  if (mode !== 'read') for (const folder of [os.tmpdir(), path.dirname(file)]) removeAbandoned(folder);
  if (!exists) await create(session, file);
  const subject = `The warehouse ${file}`;
  await attachWhenFree(session, { file, as: 'warehouse', subject, isReadOnly: mode === 'read', waitSeconds });
}

/** DuckDB writes a new file's header in three steps, and can never open one that a kill or a full disk cut short. */
async function create(session: Session, file: string): Promise<void> {
  await withDraft(file, async (draft) => {
    await session.run(`attach ${literal(draft)} as draft (type duckdb); detach draft`);
    // The log of a warehouse that was deleted is not this one's. Another run may have been quicker, though.
    if (!fs.existsSync(file)) fs.rmSync(`${file}.wal`, { force: true });
    placeAsNew(draft, file);
  }).catch((error: unknown) => {
    throw plainly(error, file);
  });
}
