// Faults of the machine or of the warehouse's file rather than of the data, in our words: DuckDB and Node each have their own.
import { Failure, messageOf } from '../failure';
import { isInScratch, meantAs, scratchFailure } from './scratch';

/** DuckDB's way to name a file and then the system's reason, at times within JSON. An error that quotes a value is of another kind. */
const ABOUT_FILE = /^(?:IO|FATAL|Transaction\w*) Error: .*?(?:file|directory) \\?"(?<file>[^"]+?)\\?"(?<reason>.*)/is;

const LOST_RECORD =
  /^Catalog Error: Table with name (.+:(trapped|held|sightings|unheeded|known|removed|journal:\S+)) does not exist/;

const TROUBLES: [sign: RegExp, trouble: string, wayOut: string][] = [
  [/ENOSPC|EDQUOT|No space left|not enough space|quota exceeded/i, 'is on a disk that is full', 'Make room there'],
  [/EFBIG|File too large/i, 'has reached the size that the system allows a file', 'Raise that limit'],
  [/EROFS|Read-only file system|write protected/i, 'is on a disk that is read-only', 'Use one that can be written to'],
  [
    /EACCES|EPERM|Permission denied|not permitted|Access is denied/i,
    'is closed to this user',
    'Check the permissions of it and of its folder',
  ],
  [/attempted to read \d+ bytes/, 'is cut short', 'Restore it from a backup'],
];

/** For all that DuckDB said of an error, if the machine is at fault. */
export function machineMessage(detail: string): string | undefined {
  if (/^Out of Memory Error: failed to offload/.test(detail))
    return scratchFailure('is on a disk that is full').message;
  if (/^Out of Memory Error/.test(detail))
    return 'The work needs more memory than DuckDB may use. Allow it more with LOADSPEC_MEMORY, such as 8GB.';
  if (/^(Data ?Corruption|FATAL) Error: .*Corrupt database file/is.test(detail))
    return 'The warehouse, or a DuckDB file that it is loaded from, is damaged. Restore it from a backup.';
  if (/^[\w ]+ Error: VARIANT columns are not supported in storage/.test(detail))
    return 'A source column has the type VARIANT, which older DuckDB clients could not open. Declare it as `text`, or `ignore` it.';
  const [, record, purpose] = LOST_RECORD.exec(detail) ?? [];
  if (record)
    return `Loadspec's own table \`_loadspec.${record}\` has been dropped. Restore the warehouse from a backup, or load again with \`--full\`, which forgets the load's ${purpose === 'trapped' ? 'decisions and ' : ''}earlier runs.`;
  const { file, reason = '' } = ABOUT_FILE.exec(detail)?.groups ?? {};
  return file === undefined ? undefined : worded(reason, file.replace(/\.wal(\.\w+)?$/, ''));
}

/**
 * A failure in place of an error of the file system; any other error as it is. Node names no file when a write fails:
 * that is then `writing`, or else a temporary one.
 */
export function plainly(error: unknown, writing?: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const { code = '', path, syscall } = error as NodeJS.ErrnoException;
  const file = path ?? writing;
  const message = file !== undefined || syscall === 'write' ? worded(code, file) : undefined;
  return new Failure(
    message ??
      (writing === undefined
        ? `A file could not be used (${messageOf(error)}). Check it and its disk, and try again.`
        : `${writing} cannot be written (${messageOf(error)}). Check its folder, and close it in any program that has it open.`),
  );
}

function worded(reason: string, file: string | undefined): string | undefined {
  const [, trouble, wayOut] = TROUBLES.find(([sign]) => sign.test(reason)) ?? [];
  if (trouble === undefined) return undefined;
  if (file === undefined || isInScratch(file)) return scratchFailure(trouble).message;
  return `${meantAs(file)} ${trouble}. ${wayOut}, and try again.`;
}
