import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Failure } from '../../failure';
import { stampOf } from '../../sources/files';
import { plainly } from '../../warehouse/machine';
import { removeAbandoned, withDraft } from '../../warehouse/scratch';
import { counted } from '../../words';
import type { Done, Job } from '../job';
import { writerOf } from './formats';
import { FileRecords, type Written } from './records';

const TAKE_OVER = 'Move it away, or let `run --force` replace it.';

/** Replaces a file in one step, unless it has the table as it is. */
export async function publishFile(job: Job, written: string): Promise<Done> {
  const named = job.place.resolve(written);
  return bringUpToDate(job, named).catch((error: unknown) => {
    throw plainly(error, named);
  });
}

async function bringUpToDate({ warehouse, load, edition, force }: Job, named: string): Promise<Done> {
  const records = await FileRecords.open(warehouse, named);
  const stamp = stampOf(named);
  // A rename would replace a link, and leave the file behind it stale.
  const file = stamp ? fs.realpathSync(named) : named;
  if (stamp && !fs.statSync(file).isFile()) throw new Failure('That is a folder. Name a file.');
  removeAbandoned(path.dirname(file));

  const found = stamp ? await recognise(records, file, stamp) : undefined;
  const isOurs = found?.load === load;
  if (!edition) {
    if (!isOurs) return undefined;
    fs.rmSync(file);
    return 'the table is gone, so the file was removed';
  }
  if (isOurs && found.version === edition.version) return undefined;
  if (stamp && !isOurs && !force) throw new Failure(`${whoseFile(records, found)} ${TAKE_OVER}`);

  return withDraft(file, async (draft) => {
    // Made first, so that the rows are never open to more readers than the old file was.
    const mode = stamp ? fs.statSync(file).mode : undefined;
    fs.writeFileSync(draft, '', { mode: mode && mode | 0o200 });
    const remark = await writerOf(named)(edition, draft);
    const [digest] = await Promise.all([digestOf(draft), flush(draft)]);
    if (mode && mode !== fs.statSync(draft).mode) fs.chmodSync(draft, mode);
    const next = { load, version: edition.version, digest, stamp: null };
    await records.expect(next);
    if (stampOf(named) !== stamp) throw new Failure(`The file has changed just now. ${TAKE_OVER}`);
    fs.renameSync(draft, file);
    await records.settle({ ...next, stamp: stampOf(file) ?? null });
    return [counted(edition.rows, 'row'), ...(remark ? [remark] : [])].join('. ');
  });
}

/** By its stamp, or else by its content, which a copy or a restore keeps. */
async function recognise(records: FileRecords, file: string, stamp: string): Promise<Written | undefined> {
  const stamped = records.all.find((record) => record.stamp === stamp);
  if (stamped || records.all.length === 0) return stamped;
  const digest = await digestOf(file);
  const same = records.all.find((record) => record.digest === digest);
  if (same) await records.settle({ ...same, stamp });
  return same;
}

function whoseFile(records: FileRecords, found: Written | undefined): string {
  if (found) return `The file there is published by the load \`${found.load}\`.`;
  return records.all.length > 0
    ? 'The file has been changed since Loadspec wrote it.'
    : 'There is a file already, which this warehouse did not write.';
}

async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

async function flush(file: string): Promise<void> {
  const handle = await fs.promises.open(file, 'r+');
  await handle.sync().finally(() => handle.close());
}
