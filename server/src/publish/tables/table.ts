import type { Connection } from '../../analysis/plan';
import { Failure } from '../../failure';
import { PostgresClient } from '../../sources/databases/postgres/client';
import { code, counted, listed, number } from '../../words';
import { type Edition, runOf } from '../edition';
import type { Done, Job } from '../job';
import { Destination, type FoundTable, type PublishedState, refuseLongNames } from './destination';
import { postgres } from './postgres';
import { canGrowInto, reshape } from './reshape';
import { type Changes, Transfer } from './transfer';

/** What the target has. */
interface Standing {
  table?: FoundTable;
  /** Absent where Loadspec did not make that table. */
  progress?: PublishedState;
  /** The run whose version it has, if that was one of this load in this warehouse. */
  run?: number;
}

/** Brings a table in PostgreSQL or Redshift up to date, in one transaction there. */
export async function publishTable(job: Job, connection: Connection, name: string[]): Promise<Done> {
  const client = await PostgresClient.open(connection, job.place.addressOf(connection));
  try {
    const dialect =
      connection.kind === 'redshift'
        ? (await import('./redshift')).redshift(client, job, connection)
        : postgres(client, job);
    const destination = await Destination.open(client, dialect, name);
    const table = await destination.find();
    const recorded = await destination.readProgress();
    const progress = recorded?.id === table?.id ? recorded : undefined;
    const run = progress && (await runOf(job.warehouse.session, job.load, progress.version));
    const standing = { table, progress, run: progress?.load === job.load ? run : undefined };
    return await (job.edition ? update(job, job.edition, destination, standing) : empty(destination, standing));
  } finally {
    await client.close();
  }
}

/** Dropping it would take its grants and views along. */
async function empty(destination: Destination, { progress, run }: Standing): Promise<Done> {
  if (!progress || run === undefined) return undefined;
  await destination.client.rows(`delete from ${destination.sql}`);
  await destination.commit({ ...progress, version: '', rows: 0 });
  return 'the table is gone, so the one there was emptied';
}

async function update(job: Job, edition: Edition, destination: Destination, standing: Standing): Promise<Done> {
  const { client, dialect, sql } = destination;
  const { progress } = standing;
  const transfer = new Transfer(edition, destination);
  const columns = transfer.columns.map(({ name }) => name);
  const key = transfer.key.map(({ name, optional }) => (optional ? `optional ${name}` : name));
  refuseLongNames(dialect, columns);
  if (!job.force) refuseOthers(job, standing, columns);

  const table = standing.table ?? (await destination.create(transfer.columns));
  const hasRows = (await client.rows(`select 1 from ${sql} limit 1`)).length > 0;
  const keepsRows = progress?.key.join() === key.join() && canGrowInto(table, transfer.columns);
  const isAsRecorded = keepsRows && table.columns.length === columns.length && hasRows === progress.rows > 0;
  if (isAsRecorded && progress.version === edition.version && progress.rows === edition.rows) return undefined;

  const addIndex = await dialect.rekey?.(table, transfer.key);
  const keys = isAsRecorded && hasRows ? await changedKeys(job, edition, standing) : undefined;
  let done = keys && (await sendChanges(transfer, keys, edition.rows - (progress?.rows ?? 0)));
  if (!done) {
    const merges = hasRows && keepsRows && edition.hasKey && dialect.changesInPlace;
    if (hasRows && !merges) await client.rows(`delete from ${sql}`);
    await reshape(destination, table, transfer.columns);
    const changes = merges ? await transfer.mergeAll() : await transfer.fill();
    done = `${counted(edition.rows, 'row')} sent whole${changes ? `; ${describe(changes)}` : ''}`;
    await client.rows(`analyze ${sql}`);
  }
  await addIndex?.();
  const { version, rows } = edition;
  await destination.commit({
    id: table.id,
    warehouse: job.warehouse.path,
    load: job.load,
    version,
    rows,
    columns,
    key,
  });
  return done;
}

/** A warehouse that was moved knows the table's version, and one that was restored or made again has the same path. */
function refuseOthers({ warehouse, load }: Job, { table, progress, run }: Standing, wanted: string[]): void {
  if (!table) return;
  const takeOver = 'Publish under another name, or let `run --force` replace its rows and columns.';
  if (!progress) throw new Failure(`There is a table already, which Loadspec did not make. ${takeOver}`);
  if (run === undefined && (progress.load !== load || progress.warehouse !== warehouse.path))
    throw new Failure(
      `The table there is published by the load \`${progress.load}\` of ${progress.warehouse}. ${takeOver}`,
    );
  const added = table.columns.filter(({ name }) => !progress.columns.includes(name) && !wanted.includes(name));
  if (added.length > 0)
    throw new Failure(
      `The table there has ${listed(added.map(({ name }) => code(name)))}, which Loadspec did not add. Move that to a table of its own, or let \`run --force\` drop it.`,
    );
}

async function changedKeys(
  { undone }: Job,
  edition: Edition,
  { progress, run }: Standing,
): Promise<string | undefined> {
  return undone && undone.version === progress?.version ? undone.keys : edition.keysChangedSince(run);
}

/** Where the counts do not add up, one of the two tables was changed by hand, and all rows must be sent. */
async function sendChanges(transfer: Transfer, keys: string, growth: number): Promise<Done> {
  const changes = await transfer.mergeKeys(keys);
  return changes.inserted - changes.deleted === growth ? describe(changes) : undefined;
}

function describe({ inserted, updated, deleted }: Changes): string {
  return `${number(inserted)} inserted, ${number(updated)} updated, ${number(deleted)} deleted`;
}
