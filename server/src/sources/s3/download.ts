import fs from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type _Object, GetObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { FileChanged } from '../part';
import { s3Failure, statusOf } from './failures';
import { s3Url } from './url';

/** The SDK tries a request again, but not a body that breaks off. */
const ATTEMPTS = 3;
const BUFFER_BYTES = 1 << 20;

/** Copies the object as it was listed. `target` comes to exist only once it is complete. */
export async function download(client: S3Client, bucket: string, object: _Object, target: string): Promise<void> {
  const { Key = '', ETag, Size } = object;
  const url = s3Url({ bucket, key: Key });
  const partial = `${target}.part`;
  for (let attempt = 1; ; attempt++) {
    const response = await client
      .send(new GetObjectCommand({ Bucket: bucket, Key, IfMatch: ETag }))
      .catch((error: unknown) => {
        throw [404, 412].includes(statusOf(error)) ? new FileChanged(url) : s3Failure(error, 'read', url);
      });
    const body = response.Body as Readable;
    // Not every compatible store honours If-Match.
    if (ETag && response.ETag && bare(response.ETag) !== bare(ETag)) {
      body.destroy();
      throw new FileChanged(url);
    }
    try {
      const copy = fs.createWriteStream(partial, { highWaterMark: BUFFER_BYTES });
      await pipeline(body, copy);
      if (copy.bytesWritten !== Size) throw new Error(`${copy.bytesWritten} of its ${Size} bytes came. Try again.`);
      return fs.renameSync(partial, target);
    } catch (error) {
      // A fault of the disk is not the store's.
      if (['open', 'write'].includes((error as NodeJS.ErrnoException).syscall ?? '')) throw error;
      if (attempt === ATTEMPTS) throw s3Failure(error, 'read', url);
    }
  }
}

function bare(tag: string): string {
  return tag.replace(/^W\/|"/g, '');
}
