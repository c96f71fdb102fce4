import type { Fetched } from '../../sources/databases/database';
import type { Part } from '../../sources/part';
import type { Delivery } from '../../warehouse/deliveries';
import type { LoadRun } from '../load-run';

/** What a table or a query is read for, and the columns that it must have for that. */
export interface Purpose {
  role: Delivery['role'];
  needed: string[];
}

export function forRows({ schema }: LoadRun): Purpose {
  return { role: 'rows', needed: schema.uses.needed };
}

/** A snapshot takes the place of the one before, so one delivery serves for all. Trapped rows then stay as they are. */
export function tableDelivery(run: LoadRun, role: Delivery['role'], label: string, mayReuse = true): Delivery {
  const { deliveries, options, takesSnapshots } = run;
  const isSnapshot = mayReuse && (takesSnapshots || role === 'keys') && !options.full;
  const last = isSnapshot ? deliveries.historyOf(role, { name: label, path: label }).at(-1) : undefined;
  return last ?? Object.assign(deliveries.addTable(label, run.reading), { role });
}

/** With no `line`, the rows are numbered as they come. */
type TableRows = Pick<Fetched, 'fields' | 'from' | 'isMalformed'> & { line?: string };

/** Rows that DuckDB can read, as if they were a file. */
export function tablePart({ id, path }: Delivery, { fields, from, line, isMalformed }: TableRows): Part {
  const ifMalformed = (sql: string): string =>
    isMalformed ? `case when ${isMalformed} then ${sql} end` : 'null::varchar';
  const text = `concat_ws(', ', ${fields.map(({ sql }) => `${sql}::varchar`).join(', ')})`;
  const values = fields.map(({ sql }, index) => `, ${sql} as value${index}`).join('');
  const sql = `select ${id} as _file, ${line ?? 'null::bigint'} as _line, ${ifMalformed("'malformed'")} as _aside, ${ifMalformed(text)} as _text${values} from ${from}`;
  return {
    file: { absolute: path, path, name: path, fileDate: null, size: 0, stamp: '', modified: 0 },
    delivery: id,
    format: 'table',
    fields: fields.map((field, index) => ({ ...field, sql: `value${index}` })),
    scan: { sql: () => sql },
    isUnordered: line !== undefined,
  };
}
