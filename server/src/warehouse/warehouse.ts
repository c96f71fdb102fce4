import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../failure';
import { literal } from '../sql/quote';
import { checkFormat, createBookkeeping } from './format';
import { Scratch } from './scratch';
import { EngineError, Session } from './session';

export interface Access {
  /** `rehearse` can write, but makes no file where there is none; `read` finds an empty warehouse there. */
  mode: 'read' | 'write' | 'rehearse';
  waitSeconds: number;
}

const LOCKED = /Could not set lock|Conflicting lock|already open in|used by another process/i;
const RUNS_BETWEEN_COMPACTIONS = 5;
const RETRY_MILLISECONDS = 100;

/** Gives `work` a DuckDB with no warehouse, and clears up after it. */
export async function withSession<Result>(
  work: (session: Session, scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const scratch = new Scratch();
  try {
    const session = await Session.open(scratch.newPath('spill'));
    try {
      return await work(session, scratch);
    } finally {
      await session.close();
    }
  } finally {
    scratch.remove();
  }
}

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
  const options = mode === 'read' ? 'type duckdb, read_only' : 'type duckdb';
  const deadline = Date.now() + waitSeconds * 1000;
  for (;;) {
    try {
      await session.run(`attach ${literal(file)} as warehouse (${options}); use warehouse`);
      return;
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      if (!LOCKED.test(error.detail)) throw new Failure(`The warehouse ${file} cannot be opened: ${error.message}`);
      if (Date.now() >= deadline) throw new Failure(lockMessage(file, error.detail, mode));
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

function lockMessage(file: string, detail: string, mode: Access['mode']): string {
  const holder =
    /(?:is held|already open) in\s+(.*?\(PID \d+\)(?: by user \w+)?)/s.exec(detail)?.[1] ?? 'another program';
  const wayOut =
    mode === 'read' ? 'Try again when it has finished.' : 'Close it there, or wait longer with `--wait 30m`.';
  return `The warehouse ${file} is held by ${holder}. ${wayOut}`;
}
