import { isAscii } from 'node:buffer';
import fs from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Failure, messageOf } from '../failure';
import type { SourceFile } from './files';
import { chunksOf } from './bytes';
import { OptionNeeded } from './part';

/** The most characters that one line, or one row of JSON, may have. */
export const LONGEST_RECORD = 16_000_000;

/** Strings of this size are quick to make and to collect; one of a megabyte is neither. */
export const PIECE_BYTES = 1 << 16;

/** Takes the next bytes, or none at the end. Throws on bytes that the encoding does not have. */
type Decode = (bytes?: Buffer) => string;

export function isCompressed(file: SourceFile): boolean {
  return /\.gz$/i.test(file.name);
}

export function recordTooLong(file: SourceFile, line: number): Failure {
  return new Failure(
    `Line ${line} of ${file.path} is longer than the limit of ${LONGEST_RECORD / 1e6} million characters.`,
  );
}

export function linesIn(text: string): number {
  if (text.includes('\r')) return 1 + (text.match(/\r\n?|\n/g)?.length ?? 0);
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

function markedEncoding(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 3);
  if (start === 'efbbbf') return 'utf-8';
  return { fffe: 'utf-16le', feff: 'utf-16be' }[start.slice(0, 4)];
}

export async function decoderFor(encoding: string): Promise<Decode> {
  if (/^utf-(8|16le|16be)$/i.test(encoding)) {
    const unicode = new TextDecoder(encoding, { fatal: true });
    // The decoder must see the start, for a byte order mark, and the rest of any character that it has begun.
    let isAfterAscii = false;
    return (bytes) => {
      if (bytes && isAfterAscii && isAscii(bytes)) return bytes.toString('latin1');
      isAfterAscii = unicode.encoding === 'utf-8' && !!bytes?.length && isAscii(bytes.subarray(-1));
      return unicode.decode(bytes, { stream: bytes !== undefined });
    };
  }
  const decoder = (await import('iconv-lite')).default.getDecoder(encoding);
  return (bytes) => {
    const text = (bytes ? decoder.write(bytes) : decoder.end()) ?? '';
    if (text.includes('\uFFFD')) throw new RangeError('The decoder replaced some bytes');
    return text;
  };
}

async function* unpacked(file: SourceFile): AsyncGenerator<Buffer, void> {
  try {
    // The loop below meets the errors of both streams.
    yield* pipeline(fs.createReadStream(file.absolute), createGunzip({ chunkSize: 1 << 20 }), () => undefined);
  } catch (error) {
    throw new Failure(`${file.path} cannot be unpacked as gzip: ${messageOf(error)}.`);
  }
}

/** A file's text, without its byte order mark, read only as far as it is needed. */
export class TextWindow {
  text = '';
  /** Whether `text` runs to the end of the file. */
  isLast = false;
  encoding: string;
  private readonly bytes: AsyncGenerator<Buffer, void>;
  private undecoded?: Buffer;
  private decode?: Decode;

  constructor(
    private readonly file: SourceFile,
    private readonly stated: string | undefined,
  ) {
    this.encoding = stated ?? 'utf-8';
    this.bytes = isCompressed(file) ? unpacked(file) : chunksOf(file);
  }

  /** Lets go of the text before `offset`, and reads at least `least` characters more if there are so many. */
  async advance(offset: number, least = 1): Promise<void> {
    const pieces = [this.text.slice(offset)];
    for (let read = 0; read < least && !this.isLast; read += pieces.at(-1)?.length ?? 0)
      pieces.push(await this.nextPiece(Math.max(least - read, PIECE_BYTES)));
    this.text = pieces.join('');
  }

  async close(): Promise<void> {
    await this.bytes.return();
  }

  private async nextPiece(mostBytes: number): Promise<string> {
    const chunk = this.undecoded?.length ? this.undecoded : (await this.bytes.next()).value || undefined;
    // Only the first piece has to go through the decoder, which is slow.
    const length = this.decode ? mostBytes : PIECE_BYTES;
    const bytes = chunk?.subarray(0, length);
    this.undecoded = chunk?.subarray(length);
    this.isLast = !bytes;
    if (bytes && !this.decode) {
      this.encoding = markedEncoding(bytes) ?? this.encoding;
      this.decode = await decoderFor(this.encoding);
    }
    try {
      return this.decode?.(bytes) ?? '';
    } catch {
      const example = this.stated ? '' : ", such as `encoding 'windows-1252'` for a file from Windows";
      throw new OptionNeeded(
        `${this.file.path} is not ${this.encoding.toUpperCase()} text. Name its \`encoding\` after the path${example}.`,
        [{ encoding: 'windows-1252' }],
      );
    }
  }
}
