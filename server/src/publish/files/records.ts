import path from 'node:path';
import { Place } from '../../sources/place';
import { literal } from '../../sql/quote';
import type { Warehouse } from '../../warehouse/warehouse';

export interface Written {
  load: string;
  version: string;
  digest: string;
  /** Null until the file is known to be in its place. */
  stamp: string | null;
}

const TABLE = '_loadspec.published_files';

/** What Loadspec may have left at one path. There is more than one record only around a rename. */
export class FileRecords {
  private constructor(
    private readonly warehouse: Warehouse,
    /** As SQL, and relative to the warehouse, so that the two can be moved together. */
    private readonly path: string,
    readonly all: Written[],
  ) {}

  static async open(warehouse: Warehouse, file: string): Promise<FileRecords> {
    const { session } = warehouse;
    const relative = literal(new Place(path.dirname(warehouse.path)).relative(file));
    await session.run(
      `create table if not exists ${TABLE} (path varchar, load varchar, version varchar, digest varchar, stamp varchar)`,
    );
    const all = await session.rows<Written>(`select * exclude (path) from ${TABLE} where path = ${relative}`);
    return new FileRecords(warehouse, relative, all);
  }

  /** Before the rename: a kill may leave either file, and both must be known then. */
  async expect({ load, version, digest, stamp }: Written): Promise<void> {
    const values = [load, version, digest, stamp].map(literal).join(', ');
    await this.warehouse.session.run(`insert into ${TABLE} values (${this.path}, ${values})`);
  }

  async settle(written: Written): Promise<void> {
    await this.warehouse.transaction(async () => {
      await this.warehouse.session.run(`delete from ${TABLE} where path = ${this.path}`);
      await this.expect(written);
    });
  }
}
