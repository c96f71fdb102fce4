import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { plainly } from './machine';
import { removeTemporaryFiles, Scratch } from './scratch';
import { Session } from './session';

const HALT_MILLISECONDS = 5000;

let ahead: Promise<Session> | undefined;
const working = new Set<Session>();

/**
 * For a process that does one command and then exits. DuckDB starts on another thread while the spec is compiled, and
 * its memory is left for the exit to free. Gives a promise to wait for before exiting, which never fails.
 */
export function startAhead(): Promise<unknown> {
  // Statements take turns among Node's threads, and each thread has memory of its own to warm up.
  process.env.UV_THREADPOOL_SIZE ??= '2';
  ahead = Session.open();
  process.once('exit', removeTemporaryFiles);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => void endBy(signal));
  return ahead.catch(() => undefined);
}

/** Ending at once would lose nothing either, but leave temporary files, and commits in DuckDB's log beside the warehouse. */
async function endBy(signal: NodeJS.Signals): Promise<void> {
  await Promise.race([Promise.all([...working].map((session) => session.halt())), sleep(HALT_MILLISECONDS)]);
  removeTemporaryFiles();
  process.kill(process.pid, signal);
}

/** Gives `work` a DuckDB with no warehouse, and clears up after it. */
export async function withSession<Result>(
  work: (session: Session, scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const started = ahead;
  ahead = undefined;
  const scratch = new Scratch();
  const spillFolder = scratch.newPath('spill');
  try {
    const session = await (started ?? Session.open());
    working.add(session);
    try {
      await session.spillTo(spillFolder);
      return await work(session, scratch);
    } finally {
      working.delete(session);
      // Windows cannot remove files that are open.
      if (!started || fs.existsSync(spillFolder)) await session.close();
    }
  } catch (error) {
    throw plainly(error);
  } finally {
    scratch.remove();
  }
}
