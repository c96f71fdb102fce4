import { createCipheriv, createHash } from 'node:crypto';
import fs from 'node:fs';
import type { SourceFile } from './files';

const CHUNK_BYTES = 1 << 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];
const SHA256_DIGITS = 64;
const digests = new WeakMap<SourceFile, Promise<string>>();

interface Content {
  size: number;
  digest: string;
}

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

/** GCM's tag under a fixed key is a 128-bit checksum, at five times the speed of SHA-256. */
async function digestOfStart(file: SourceFile, length: number): Promise<string> {
  const checksum = createCipheriv('aes-128-gcm', Buffer.alloc(16), Buffer.alloc(12));
  for await (const chunk of chunksOf(file, length)) checksum.setAAD(chunk);
  checksum.final();
  return checksum.getAuthTag().toString('hex');
}

/** Whether the file's first `size` bytes have this digest. Warehouses of format 1 may also hold SHA-256 digests. */
export async function beginsWith(file: SourceFile, { size, digest }: Content): Promise<boolean> {
  if (digest.length !== SHA256_DIGITS)
    return digest === (await (size === file.size ? digestOf(file) : digestOfStart(file, size)));
  const hash = createHash('sha256');
  for await (const chunk of chunksOf(file, size)) hash.update(chunk);
  return digest === hash.digest('hex');
}

/** How many lines the file had, if it begins with the whole lines that had this size and digest. */
export async function linesOfStart(file: SourceFile, before: Content): Promise<number | undefined> {
  const { size } = before;
  if (!(await beginsWith(file, before))) return undefined;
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
