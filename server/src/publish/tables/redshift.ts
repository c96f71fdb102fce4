// Redshift has no COPY FROM STDIN, no indexes, no advisory locks and no IS DISTINCT FROM. In a transaction it cannot retype
// a column, and TRUNCATE would commit.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DeleteObjectCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3';
import { isOnS3 } from '../../analysis/paths';
import type { Connection } from '../../analysis/plan';
import { Failure } from '../../failure';
import type { PostgresClient } from '../../sources/databases/postgres/client';
import { s3Client, s3Failure } from '../../sources/s3/client';
import { parseS3Url } from '../../sources/s3/url';
import { literal } from '../../sql/quote';
import type { Job } from '../job';
import type { TargetDialect } from './dialect';
import { REDSHIFT_TEXT_BYTES, redshiftType } from './types';

/** Redshift loads the parts side by side, and each is small enough for one request. */
const PART_SIZE = '32MB';

export function redshift(client: PostgresClient, job: Job, connection: Connection): TargetDialect {
  const { start, rest } = job.place.split(connection.stage ?? '');
  const stage = (start + rest).replace(/\/*$/, '/');
  if (!isOnS3(stage))
    throw new Failure(
      `Redshift copies from S3: give the connection \`${connection.name}\` a \`stage 's3://bucket/folder'\`.`,
    );
  let folder = stage;
  return {
    longestName: 127,
    longestText: REDSHIFT_TEXT_BYTES,
    foldsNames: true,
    idType: 'bigint',
    changesInPlace: false,
    carry: redshiftType,
    async begin(table, progress, prepare) {
      folder = `${stage}loadspec-${createHash('sha256').update(`${client.identity} ${table}`).digest('hex').slice(0, 16)}/`;
      await prepare();
      // The lock comes first, since the transaction's snapshot is taken by its first query.
      await client.rows('begin');
      await client.rows(`lock ${progress}`);
    },
    async copy(query, into) {
      const { session, scratch } = job.warehouse;
      const parts = scratch.newPath('parts');
      // COPY reads a field that spells its NULL as NULL even in quotes, so the spelling is one that no value has.
      const [attempt, nothing] = [randomUUID(), `null-${randomUUID().slice(-12)}`];
      await session.runInAnyOrder(
        `copy (${query}) to ${literal(parts)} (format csv, header false, force_quote *, nullstr '${nothing}', compression gzip, file_size_bytes '${PART_SIZE}')`,
      );
      const role = connection.role === undefined ? 'default' : quoted(connection.role);
      await whileStaged(job, parts, folder, attempt, () =>
        client.rows(
          `copy ${into} from ${quoted(`${folder}${attempt}/`)} iam_role ${role} format as csv gzip null as '${nothing}' timeformat 'auto' compupdate off`,
        ),
      );
    },
    same({ type, optional }, a, b) {
      // Redshift compares texts without their trailing blanks.
      const equal = `${a} = ${b}${type.startsWith('character') ? ` and octet_length(${a}) = octet_length(${b})` : ''}`;
      return optional ? `(${equal} or ${a} is null and ${b} is null)` : equal;
    },
  };
}

/** `folder` is the table's own, and the caller has its lock, so what a kill left there is removed too. */
async function whileStaged(
  { place }: Job,
  parts: string,
  folder: string,
  attempt: string,
  work: () => Promise<unknown>,
): Promise<void> {
  const { bucket: Bucket, key: Prefix } = parseS3Url(folder);
  const s3 = s3Client(place);
  const failing = (action: Parameters<typeof s3Failure>[1]) => (error: unknown) => {
    throw s3Failure(error, action, folder);
  };
  const clear = async (): Promise<void> => {
    const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket, Prefix })).catch(failing('list'));
    for (const { Key } of Contents) await s3.send(new DeleteObjectCommand({ Bucket, Key })).catch(failing('delete'));
  };
  try {
    for (const name of fs.readdirSync(parts)) {
      const [Key, Body] = [`${Prefix}${attempt}/${name}`, fs.readFileSync(path.join(parts, name))];
      await s3.send(new PutObjectCommand({ Bucket, Key, Body })).catch(failing('write'));
    }
    await work();
    await clear();
  } catch (error) {
    // The first failure is the one to name.
    await clear().catch(() => undefined);
    throw error;
  } finally {
    s3.destroy();
  }
}

/** In Redshift's strings a backslash escapes. */
function quoted(text: string): string {
  return literal(text.replaceAll('\\', '\\\\'));
}
