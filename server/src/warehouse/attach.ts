import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../failure';
import { literal } from '../sql/quote';
import { EngineError, type Session } from './session';

const LOCKED = /Could not set lock|Conflicting lock|already open in|used by another process/i;
const RETRY_MILLISECONDS = 100;

export interface Attachment {
  file: string;
  as: string;
  /** Starts the messages. */
  subject: string;
  isReadOnly: boolean;
  waitSeconds: number;
}

/** Opens a DuckDB file as the session's default database, once no other program holds it. */
export async function attachWhenFree(session: Session, attachment: Attachment): Promise<void> {
  const { file, as, subject, isReadOnly, waitSeconds } = attachment;
  const deadline = Date.now() + waitSeconds * 1000;
  for (;;) {
    try {
      await session.run(`attach ${literal(file)} as ${as} (type duckdb${isReadOnly ? ', read_only' : ''}); use ${as}`);
      return;
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      if (!LOCKED.test(error.detail)) throw new Failure(`${subject} cannot be opened: ${error.message}`);
      if (Date.now() >= deadline) throw new Failure(lockMessage(attachment, error.detail));
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

function lockMessage({ subject, isReadOnly }: Attachment, detail: string): string {
  const holder =
    /(?:is held|already open) in\s+(.*?\(PID \d+\)(?: by user \w+)?)/s.exec(detail)?.[1] ?? 'another program';
  const wayOut = isReadOnly ? 'Try again when it has finished.' : 'Close it there, or wait longer with `--wait 30m`.';
  return `${subject} is held by ${holder}. ${wayOut}`;
}
