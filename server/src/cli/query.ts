import { once } from 'node:events';
import { queryWarehouse } from '../operations/query';
import { printData, printJson, readSpec, Status, type Terminal } from './terminal';

export async function query(
  terminal: Terminal,
  label: string,
  sql: string,
  { json }: { json?: boolean },
): Promise<Status> {
  const all: (string | null)[][] = [];
  await queryWarehouse(readSpec(terminal, label), sql, async (rows) => {
    if (json) return void all.push(...rows);
    const text = rows.map((row) => `${row.map(field).join(',')}\n`).join('');
    if (!printData(terminal, text)) await once(terminal.stdout, 'drain');
  });
  if (json) printJson(terminal, { columns: all[0], rows: all.slice(1) });
  return Status.done;
}

/** NULL is an empty field, and an empty text is `""`. */
function field(value: string | null): string {
  return value === null || /^[^",\r\n]+$/.test(value) ? (value ?? '') : `"${value.replaceAll('"', '""')}"`;
}
