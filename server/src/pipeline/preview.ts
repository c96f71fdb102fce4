import path from 'node:path';
import type { ChangedRow, Preview } from '../protocol';
import { sameIn } from '../sql/compose';
import { identifier, literal } from '../sql/quote';
import { ownTable } from '../warehouse/format';
import { itemsSql, pendingByRule, readPending, sourceNames } from '../warehouse/trapped';
import type { LoadRun } from './load-run';

const TRAPPED_SHOWN = 100;
const CHANGED_SHOWN = 10;

/** What this run has done so far, read from the table and the journal before a dry run takes it back. */
export async function previewOf(run: LoadRun): Promise<Preview> {
  const { session, plan, schema, table, number } = run;
  const among = `_run = ${number}`;
  const columns = sourceNames(schema.columns);
  if (run.options.previewFolder) {
    const file = literal(path.join(run.options.previewFolder, `${encodeURIComponent(plan.name)}.parquet`));
    await session.run(
      `copy (from (${itemsSql(plan.name)}) where status = 'pending' and ${among}) to ${file} (format parquet)`,
    );
  }
  const trapped = [];
  for (const { rule, rows } of await pendingByRule(session, plan.name, among)) {
    const page = {
      load: plan.name,
      columns: schema.columns,
      folder: run.request.place.folder,
      rule,
      among,
      offset: 0,
      limit: TRAPPED_SHOWN,
    };
    trapped.push({ rule, rows, first: await readPending(session, page) });
  }
  if (table.names.length === 0) return { columns, trapped, changed: [] };

  const added = `(from ${table.sql} where ${among})`;
  const journals = run.state.journals
    .filter((name) => name.startsWith('journal:rows:'))
    .map((name) => `from ${ownTable(plan.name, name)} where _until = ${number}`);
  const taken = `(${[`from ${table.sql} where false`, ...journals].join(' union all by name ')})`;
  const isSameRow = run.hasKey
    ? sameIn(
        'a',
        'b',
        schema.key.map(({ name }) => `${identifier(name)}::varchar`),
      )
    : 'false';
  const texts = `to_json({${table.names.map((name) => `${literal(name)}: a.${identifier(name)}::varchar`).join(', ')}})`;
  const some = (change: ChangedRow['change'], from: string): string =>
    `(select '${change}' as change, ${texts} as texts from ${from} order by a._row limit ${CHANGED_SHOWN})`;
  const rows = await session.rows<{ change: ChangedRow['change']; texts: string }>(
    [
      some('insert', `${added} as a anti join ${taken} as b on ${isSameRow}`),
      some('update', `${added} as a semi join ${taken} as b on ${isSameRow}`),
      some('delete', `${taken} as a anti join ${added} as b on ${isSameRow}`),
    ].join(' union all '),
  );
  return {
    columns,
    trapped,
    changed: rows.map(({ change, texts }) => ({ change, values: JSON.parse(texts) as ChangedRow['values'] })),
  };
}
