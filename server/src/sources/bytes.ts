import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { SourceFile } from './files';

const CHUNK_BYTES = 1 << 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];
const digests = new WeakMap<SourceFile, Promise<string>>();

/** The file's first `length` bytes. Each chunk is valid only until the next one is asked for. */
export async function* chunksOf(file: SourceFile, length = Infinity): AsyncGenerator<Buffer, void> {
  await file.fetch?.();
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, file.size + 1));
  const descriptor = fs.openSync(file.absolute, 'r');
  try {
    for (
      let left = length, read;
      (read = fs.readSync(descriptor, buffer, 0, Math.min(left, buffer.length), null)) > 0;
      left -= read
    ) {
      yield buffer.subarray(0, read);
      // Lets DuckDB's answers and the progress bar through.
      if (read === CHUNK_BYTES) await new Promise(setImmediate);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Worked out once. It can run while DuckDB reads the same file. */
export function digestOf(file: SourceFile): Promise<string> {
  const known = digests.get(file) ?? digestOfStart(file, Infinity);
  digests.set(file, known);
  return known;
}

async function digestOfStart(file: SourceFile, length: number): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunksOf(file, length)) hash.update(chunk);
  return hash.digest('hex');
}

/** How many lines the file had, if it begins with the whole lines that had this size and digest. */
export async function linesOfStart(
  file: SourceFile,
  { size, digest }: { size: number; digest: string },
): Promise<number | undefined> {
  if ((await digestOfStart(file, size)) !== digest) return undefined;
  let [lines, seam] = [0, [] as number[]];
  for await (const chunk of chunksOf(file, size + 1)) {
    for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) lines++;
    seam = [...seam, ...chunk.subarray(-2)].slice(-2);
  }
  const [last, next] = file.size > size ? seam : [seam.at(-1), undefined];
  if (last === LINE_FEED) return lines - (next === LINE_FEED ? 1 : 0);
  if (next === LINE_FEED) return lines;
  return next === undefined || next === CARRIAGE_RETURN ? lines + 1 : undefined;
}
