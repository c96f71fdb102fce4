import fs from 'node:fs';
import { Scratch } from './scratch';
import { Session } from './session';

let ahead: Promise<Session> | undefined;

/**
 * For a process that does one command and then exits. DuckDB starts on another thread while the spec is compiled, and
 * its memory is left for the exit to free. Gives a promise to wait for before exiting, which never fails.
 */
export function startAhead(): Promise<unknown> {
  ahead = Session.open();
  return ahead.catch(() => undefined);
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
    try {
      await session.spillTo(spillFolder);
      return await work(session, scratch);
    } finally {
      // Windows cannot remove files that are open.
      if (!started || fs.existsSync(spillFolder)) await session.close();
    }
  } finally {
    scratch.remove();
  }
}
