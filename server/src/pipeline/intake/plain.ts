import type { FileSource } from '../../analysis/plan';
import { withoutCopies } from '../../sources/fetch';
import type { InPlace, Part, Proof } from '../../sources/part';
import type { BoundPart } from '../../sources/rows';
import { decimalOf } from '../../sql/types';
import { EngineError } from '../../warehouse/session';
import { wasShown } from '../convert/reading';
import type { LoadRun } from '../load-run';
import type { Input } from '../stage/input';

export interface PlainParts {
  parts: BoundPart[];
  /** Goes on with the proof, for when DuckDB starts to read. */
  proveRest: () => void;
  /** To be awaited once they are read. Starts the load again if they turned out less plain than they seemed. */
  confirm: () => Promise<void>;
}

/**
 * The same parts, with the fields that are plain throughout read straight into their types. The top of a file suggests
 * which those are, and the proof for the rest runs while DuckDB reads it.
 */
export async function withPlainFields(run: LoadRun, parts: BoundPart[], source: FileSource): Promise<PlainParts> {
  const { proofs, uneven } = run.lessons;
  const rests: AsyncGenerator<void>[] = [];
  let [isReading, isInDoubt] = [false, false];
  const onDoubt = (): void => {
    isInDoubt = isReading;
    if (isReading) run.session.interrupt();
  };
  const refuseUneven = (): void => {
    for (const { part } of parts) if (proofs.get(keyOf(part))?.isRegular === false) uneven.add(part.file.absolute);
    if (isInDoubt || parts.some(({ part }) => part.inPlace && uneven.has(part.file.absolute)))
      run.startAgainWith(() => undefined);
  };

  const typed: BoundPart[] = [];
  for (const { part, names } of parts) {
    const wanted = names.map((name) => name && plainType(run, name, part, source));
    const prove = async (inPlace: InPlace): Promise<Proof> => {
      const { proof, steps } = inPlace.prove(wanted, onDoubt);
      // The first chunk is checked before DuckDB starts.
      await steps.next();
      rests.push(steps);
      proofs.set(keyOf(part), proof);
      return proof;
    };
    const proof = part.inPlace && (proofs.get(keyOf(part)) ?? (await prove(part.inPlace)));
    const types = wanted.map((type, index) => (type === proof?.types[index] ? type : undefined));
    typed.push({ part: part.inPlace?.typed(types) ?? part, names });
  }
  isReading = true;
  let finished: Promise<void> | undefined;
  const finish = async (): Promise<void> => {
    for (const steps of rests) while (!(await steps.next()).done);
  };
  // Whoever confirms meets the error.
  const proveRest = (): void => void (finished ??= finish()).catch(() => undefined);
  const confirm = async (): Promise<void> => {
    await (finished ??= finish());
    refuseUneven();
  };
  if (parts.some(({ part }) => part.inPlace && !proofOf(run, part)?.isRegular)) await confirm();
  return { parts: typed, proveRest, confirm };
}

export function proofOf(run: LoadRun, part: Part): Proof | undefined {
  return run.lessons.proofs.get(keyOf(part));
}

function keyOf({ file, inPlace }: Part): string {
  return JSON.stringify([file.absolute, file.stamp, inPlace?.skip]);
}

/** The column's type, if a value that is printed as DuckDB would has no other reading in it. */
function plainType({ schema }: LoadRun, name: string, { delivery }: Part, source: FileSource): string | undefined {
  const column = schema.find(name);
  const reading = column && schema.readingOf(column, source);
  if (!reading || source.nulls.length > 0 || reading.formats.length > 0) return undefined;
  if (!decimalOf(reading.type)?.scale) return reading.type;
  const { point, comma } = column.habits;
  const isPointSettled = source.decimal
    ? source.decimal === '.'
    : reading.style !== 'declared' || (wasShown(point, delivery) && !wasShown(comma, delivery));
  return isPointSettled ? reading.type : undefined;
}

/**
 * Where DuckDB cannot read files in place, the load starts again and cuts them into records itself. Where its threads
 * cannot find the rows of that copy, it starts again with one.
 */
export async function withInPlace<Result>(
  run: LoadRun,
  { parts = [] }: Input,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const paths = parts.filter(({ part }) => part.lines).map(({ part }) => part.file.absolute);
    if (!(error instanceof EngineError)) throw error;
    const isCopyMisread = paths.length === 0 && error.detail.includes('CSV') && !run.lessons.needsOneThread;
    if (isCopyMisread) return run.startAgainWith((lessons) => (lessons.needsOneThread = true));
    if (paths.length === 0 || !/CSV|unicode|^Conversion/i.test(error.detail)) {
      const files = parts.map(({ part }) => part.file);
      error.message = withoutCopies(error.message, files);
      throw error;
    }
    // A value can have the form of its type and be none, such as 30 February. Reading that type as text gets past it.
    const proven = [...run.lessons.proofs.values()].map(({ types }) => types);
    const unmet = proven.flat().find((type) => type && error.detail.includes(`is being converted as type ${type}\n`));
    if (unmet)
      return run.startAgainWith(() => {
        for (const types of proven) types.forEach((type, index) => type === unmet && (types[index] = undefined));
      });
    const named = paths.filter((path) => error.detail.includes(path));
    return run.startAgainWith(({ irregular }) => {
      // Each new start costs a reading, so after the first surprise no file is taken on trust.
      for (const path of irregular.size === 0 && named.length > 0 ? named : paths) irregular.add(path);
    });
  }
}
