import { allOf, anyOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { familyOf } from '../../sql/types';
import { number } from '../../words';
import type { Column, Edition, KeyColumn } from '../edition';
import { definitionsOf, type Destination } from './destination';

const STAGE = '_loadspec_stage';

export interface Changes {
  inserted: number;
  updated: number;
  deleted: number;
}

/** Moves rows from an edition to its table in the target. */
export class Transfer {
  /** In the target's types. A load with no key has the id of its rows as a last column. */
  readonly columns: Column[];
  readonly key: KeyColumn[];
  private readonly own: Column[];
  private readonly list: string;

  constructor(
    private readonly edition: Edition,
    private readonly destination: Destination,
  ) {
    const carried = <Kind extends Column>(column: Kind): Kind => ({
      ...column,
      type: destination.dialect.carry(column.type).type,
    });
    this.own = edition.hasKey ? edition.columns : [...edition.columns, ...edition.key];
    this.columns = this.own.map(carried);
    this.key = edition.key.map(carried);
    this.list = this.own.map(({ name }) => identifier(name)).join(', ');
  }

  /** Into an empty table, which needs no stage. */
  async fill(): Promise<void> {
    const { edition, destination } = this;
    if (edition.rows === 0) return;
    const query = `select ${this.texts(() => 't')} from ${edition.sql} as t`;
    await destination.dialect.copy(query, `${destination.sql} (${this.list})`);
  }

  /** Sends every row, and writes those that differ. */
  async mergeAll(): Promise<Changes> {
    const { sql } = this.destination;
    return this.staged(`select ${this.texts(() => 't')}, false as _gone from ${this.edition.sql} as t`, async () => ({
      deleted: await this.write(`delete from ${sql} where not exists (select 1 from ${STAGE} where ${this.isMatch})`),
      ...(await this.upsert()),
    }));
  }

  /** Sends the rows of the keys that a query gives. A key with no row is deleted. */
  async mergeKeys(keys: string): Promise<Changes> {
    const { edition, destination } = this;
    const names = edition.key.map(({ name }) => name);
    const isSame = allOf(names.map(identifier).map((name) => `t.${name} is not distinct from k.${name}`));
    const query = `select ${this.texts((name) => (names.includes(name) ? 'k' : 't'))}, t._is_here is null as _gone
      from (${keys}) as k left join (select *, true as _is_here from ${edition.sql}) as t on ${isSame}`;
    const remove = (condition: string): Promise<number> =>
      this.write(`delete from ${destination.sql} using ${STAGE} where ${this.isMatch} and ${condition}`);
    return this.staged(query, async () => {
      const deleted = await remove('_gone');
      if (destination.dialect.changesInPlace) return { deleted, ...(await this.upsert()) };
      const updated = await remove('not _gone');
      return { deleted, updated, inserted: (await this.insert('true')) - updated };
    });
  }

  private async staged(query: string, apply: () => Promise<Changes>): Promise<Changes> {
    const { client, dialect } = this.destination;
    await client.rows(`create temp table ${STAGE} (${definitionsOf(this.columns)}, _gone boolean)`);
    await dialect.copy(query, STAGE);
    await client.rows(`analyze ${STAGE}`);
    const changes = await apply();
    await client.rows(`drop table ${STAGE}`);
    return changes;
  }

  private async upsert(): Promise<Omit<Changes, 'deleted'>> {
    const { sql } = this.destination;
    const names = this.columns.map(({ name }) => identifier(name));
    // As text, since `json` has no equality, and `1 day` equals `24 hours`.
    const differs = anyOf(names.map((name) => `${sql}.${name}::text is distinct from ${STAGE}.${name}::text`));
    const updated = await this.write(
      `update ${sql} set ${names.map((name) => `${name} = ${STAGE}.${name}`).join(', ')}
       from ${STAGE} where ${this.isMatch} and not _gone and ${differs}`,
    );
    return { updated, inserted: await this.insert(`not exists (select 1 from ${sql} where ${this.isMatch})`) };
  }

  private insert(condition: string): Promise<number> {
    const { list, destination } = this;
    return this.write(
      `insert into ${destination.sql} (${list}) select ${list} from ${STAGE} where not _gone and ${condition}`,
    );
  }

  /** The table goes by its name, since Redshift's `delete` takes no alias. */
  private get isMatch(): string {
    const { dialect, sql } = this.destination;
    return allOf(
      this.key.map((column) =>
        dialect.same(column, `${sql}.${identifier(column.name)}`, `${STAGE}.${identifier(column.name)}`),
      ),
    );
  }

  private async write(statement: string): Promise<number> {
    return (await this.destination.client.result(statement)).rowCount ?? 0;
  }

  /** DuckDB's SQL for every column's text. It fails on a text that the target would refuse or cut short. */
  private texts(tableOf: (column: string) => string): string {
    const { dialect } = this.destination;
    const { longestText } = dialect;
    const texts = this.own.map(({ name, type }) => {
      const text = `(${dialect.carry(type).text(`${tableOf(name)}.${identifier(name)}`)})`;
      if (!['text', 'json', 'other'].includes(familyOf(type))) return text;
      const refuse = (condition: string, fault: string): string =>
        `when ${condition} then error(${literal(`Column \`${name}\` has a value ${fault}, which the server cannot hold. Mend it with a \`fix\`, or trap it, and rebuild with \`--full\`.`)})`;
      const tooLong = longestText && refuse(`strlen(${text}) > ${longestText}`, `of over ${number(longestText)} bytes`);
      return `case ${refuse(`contains(${text}, chr(0))`, 'with a NUL character')} ${tooLong ?? ''} else ${text} end`;
    });
    return texts.map((text, at) => `${text} as field${at}`).join(', ');
  }
}
