import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { _Object, S3Client } from '@aws-sdk/client-s3';
import type { Scratch } from '../../warehouse/scratch';
import type { Tree } from '../matching';
import type { NamePattern } from '../pattern';
import type { Place } from '../place';
import { s3Client, s3Failure } from './client';
import { download } from './download';
import { listCandidates } from './listing';
import { type S3Address, s3Url } from './url';

/** Unlike a file, a key can be an object and a folder at once. */
interface Entry {
  object?: _Object;
  below?: Map<string, Entry>;
}

/** What consoles and Hadoop write to make a folder show. */
const FOLDER_MARKER = /(\/|_\$folder\$)$/;

/** One for all the loads of a command. Its idle connections keep no process alive. */
const clients = new WeakMap<Place, S3Client>();

/** Lists as much of a bucket, from `start` on, as the pattern needs. Its files are downloaded to `scratch` on demand. */
export async function bucketTree(
  start: S3Address,
  segments: NamePattern[],
  place: Place,
  scratch: Scratch,
): Promise<Tree> {
  const { bucket } = start;
  const client = clients.get(place) ?? s3Client(place);
  clients.set(place, client);
  const objects = await listCandidates(client, start, segments).catch((error: unknown) => {
    throw s3Failure(error, 'list', s3Url(start) + segments.map(({ text }) => text).join('/'));
  });
  const root = arrange(objects, start.key);
  const entryAt = (way: string[]): Entry | undefined =>
    way.reduce<Entry | undefined>((entry, name) => entry?.below?.get(name), root);
  return {
    has: (way) => entryAt(way) !== undefined,
    entriesOf: (way) => [...(entryAt(way)?.below ?? [])].map(([name, { below }]) => ({ name, isFolder: !!below })),
    fileAt(way, name) {
      const object = entryAt(way)?.object;
      if (!object) return undefined;
      const { Key: key = '', Size: size = 0, ETag, LastModified } = object;
      const url = s3Url({ bucket, key });
      const modified = LastModified?.getTime() ?? 0;
      const stamp = `${size}:${modified}:${ETag}`;
      // No key can lead this out of the folder, and a load that starts again finds its copy.
      const absolute = path.join(scratch.folder, createHash('sha256').update(`${url}\0${stamp}`).digest('hex'));
      let fetching: Promise<void> | undefined;
      const fetch = (): Promise<void> =>
        (fetching ??= fs.existsSync(absolute) ? Promise.resolve() : download(client, bucket, object, absolute));
      return { absolute, path: url, name: name || path.posix.basename(key), size, stamp, modified, fetch };
    },
  };
}

function arrange(objects: _Object[], prefix: string): Entry {
  const root: Entry = {};
  for (const object of objects) {
    const { Key = '' } = object;
    if (FOLDER_MARKER.test(Key)) continue;
    let entry = root;
    for (const name of Key === prefix ? [] : Key.slice(prefix.length).split('/')) {
      const below = (entry.below ??= new Map<string, Entry>());
      entry = below.get(name) ?? {};
      below.set(name, entry);
    }
    entry.object = object;
  }
  return root;
}
