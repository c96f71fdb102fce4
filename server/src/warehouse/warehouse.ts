import fs from 'node:fs';
import path from 'node:path';
import { attachWhenFree } from './attach';
import { withSession } from './engine';
import { checkFormat, createBookkeeping } from './format';
import type { Scratch } from './scratch';
import type { Session } from './session';

export interface Access {
  /** `rehearse` can write, but makes no file where there is none; `read` finds an empty warehouse there. */
  mode: 'read' | 'write' | 'rehearse';
  waitSeconds: number;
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
        // Closing alone leaves the lock to the garbage collector. What was committed is safe even if this fails.
        await session.run('use memory; detach warehouse').catch(() => undefined);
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
    await this.session.run('commit');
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
      await this.session.run(rehearsal ? 'rollback' : 'commit');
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
}

async function attach(session: Session, file: string, { mode, waitSeconds }: Access): Promise<void> {
  if (mode !== 'write' && !fs.existsSync(file)) {
    await session.run(`attach ':memory:' as warehouse; use warehouse`);
    return;
  }
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const subject = `The warehouse ${file}`;
  await attachWhenFree(session, { file, as: 'warehouse', subject, isReadOnly: mode === 'read', waitSeconds });
}
