import { type _Object, ListObjectsV2Command, type S3Client } from '@aws-sdk/client-s3';
import type { NamePattern } from '../pattern';
import { isDenied } from './failures';
import type { S3Address } from './url';

interface Listing {
  objects: _Object[];
  /** Whole prefixes, each with its last slash. */
  folders: string[];
}

/**
 * All that a pattern below a folder could match, and perhaps more. S3 narrows a listing only by an exact prefix, so a
 * fixed name is tried as written, and looked for in another letter case only if nothing is there.
 */
export async function listCandidates(
  client: S3Client,
  { bucket, key: folder }: S3Address,
  [segment, ...deeper]: NamePattern[],
): Promise<_Object[]> {
  const list = (key: string, isDeep = false): Promise<Listing> => listPages(client, { bucket, key }, isDeep);
  const below = (key: string): Promise<_Object[]> => listCandidates(client, { bucket, key }, deeper);
  if (!segment) return (await list(folder)).objects.filter(({ Key }) => Key === folder);
  if (!segment.isPlain) return (await list(folder, deeper.length > 0)).objects;

  const written = folder + segment.text + (deeper.length > 0 ? '/' : '');
  const found = await below(written);
  if (found.length > 0) return found;
  const around = await list(folder).catch((error: unknown): Listing => {
    // Keys are often allowed one prefix only, and that it is empty is no fault.
    if (isDenied(error)) return { objects: [], folders: [] };
    throw error;
  });
  if (deeper.length === 0) return around.objects;
  const alike = around.folders.filter((other) => other !== written && segment.match(other.slice(folder.length, -1)));
  return (await Promise.all(alike.map(below))).flat();
}

async function listPages(client: S3Client, { bucket, key }: S3Address, isDeep: boolean): Promise<Listing> {
  const listing: Listing = { objects: [], folders: [] };
  const request = { Bucket: bucket, Prefix: key, Delimiter: isDeep ? undefined : '/' };
  for (let token: string | undefined; ;) {
    const page = await client.send(new ListObjectsV2Command({ ...request, ContinuationToken: token }));
    listing.objects.push(...(page.Contents ?? []));
    listing.folders.push(...(page.CommonPrefixes ?? []).flatMap(({ Prefix }) => Prefix ?? []));
    if (page.IsTruncated === false) return listing;
    // The SDK's paginator would take this for the end, and a mirror would then delete the rest.
    if (!page.NextContinuationToken || page.NextContinuationToken === token)
      throw new Error('the answer is no complete listing. Check that the endpoint is an S3 store.');
    token = page.NextContinuationToken;
  }
}
