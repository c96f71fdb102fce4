import fs from 'node:fs';
import { Failure } from '../failure';
import { refuseWriting } from '../sources/read-only';
import { machineMessage } from '../warehouse/machine';
import { EngineError } from '../warehouse/session';
import { Warehouse } from '../warehouse/warehouse';
import { Spec, type SpecFile } from './spec';

/** Hands `take` the column names and then the rows, as text, a piece at a time. The query can change nothing, and reach no file. */
export async function queryWarehouse(
  file: SpecFile,
  sql: string,
  take: (rows: (string | null)[][]) => Promise<void>,
): Promise<void> {
  const { warehousePath } = new Spec(file);
  await Warehouse.use(warehousePath, { mode: 'read' }, async ({ session }) => {
    await session.run('set enable_external_access = false; set lock_configuration = true');
    try {
      await refuseWriting(session, sql, '`query`');
      for await (const rows of session.stream(sql)) await take(rows);
    } catch (error) {
      if (!(error instanceof EngineError) || machineMessage(error.detail)) throw error;
      const hint = fs.existsSync(warehousePath)
        ? ''
        : `\nThere is no warehouse at ${warehousePath} yet: run the spec first.`;
      throw new Failure(`${error.detail.split('\n\nLINE')[0]?.trim()}${hint}`);
    }
  });
}
