import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../failure';
import { literal } from '../sql/quote';
import { machineMessage } from './machine';
import { EngineError, type Session } from './session';

const LOCKED = /Could not set lock|Conflicting lock|already open in|used by another process/i;
const DEFAULT_WAIT_SECONDS = 10;
const RETRY_MILLISECONDS = 100;

export interface Attachment {
  file: string;
  as: string;
  /** Starts the messages. */
  subject: string;
  isReadOnly: boolean;
  waitSeconds?: number;
}

/** Opens a DuckDB file as the session's default database, once no other program holds it. */
export async function attachWhenFree(session: Session, attachment: Attachment): Promise<void> {
  const { file, as, subject, isReadOnly, waitSeconds = DEFAULT_WAIT_SECONDS } = attachment;
  const deadline = Date.now() + waitSeconds * 1000;
  for (;;) {
    try {
      await session.run(`attach ${literal(file)} as ${as} (type duckdb${isReadOnly ? ', read_only' : ''}); use ${as}`);
      return;
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      if (!LOCKED.test(error.detail)) throw new Failure(openingMessage(subject, error));
      if (Date.now() >= deadline) throw new Failure(lockMessage(attachment, error.detail));
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

function openingMessage(subject: string, { message, detail }: EngineError): string {
  if (machineMessage(detail)) return `${subject} cannot be opened. ${message}`;
  if (/not a valid DuckDB database|Is a directory/.test(detail))
    return `${subject} is no DuckDB database, and was left as it is. Name another file, or move this one away.`;
  if (/newer version of DuckDB/.test(detail))
    return `${subject} was written by a newer DuckDB than this Loadspec has. Upgrade Loadspec to open it.`;
  return `${subject} cannot be opened: ${message}`;
}

function lockMessage({ subject, isReadOnly }: Attachment, detail: string): string {
  const holder =
    /(?:is held|already open) in\s+(.*?\(PID \d+\)(?: by user \w+)?)/s.exec(detail)?.[1] ?? 'another program';
  const wayOut = isReadOnly ? 'Try again when it has finished.' : 'Close it there, or wait longer with `--wait 30m`.';
  return `${subject} is held by ${holder}. ${wayOut}`;
}
