import { createHash } from 'node:crypto';
import type { Lines } from '../../sources/part';
import type { BoundPart } from '../../sources/rows';
import { lookUp } from '../../sql/compose';
import { fingerprint } from '../../sql/text';
import type { Vouching } from '../changes/write';
import { meaningOf } from '../columns/meaning';
import type { LoadRun } from '../load-run';
import type { Input } from '../stage/input';
import { withOnlyLines } from './lines';
import { rawRowsOf } from './read';
import { vouching, vouchingByLine, vouchingByPlace } from './vouching';

const ROWS_IN_BUCKET = 10;

const [FEWEST_BITS, MOST_BITS] = [4, 22];
/** Version 1.0.0 could store a row with another line's fingerprint. With this in the salt, none of those vouches for a line. */
const LINES_EDITION = 2;

/**
 * A fingerprint of each row of a snapshot, in `temp.census`. A stored row has the fingerprint of the row that it came from,
 * so a row that comes again as it was is known to be unchanged without being converted or checked.
 * A large CSV file is not even parsed: its lines are fingerprinted whole.
 */
export class Census {
  private constructor(
    private readonly run: LoadRun,
    private readonly parts: BoundPart[],
    private readonly whole: Input,
    readonly hash: Vouching,
    readonly rows: number,
    /** How many lines DuckDB found in each file that was fingerprinted by them. */
    private readonly lines = new Map<number, number>(),
  ) {}

  /** Whether the same text is bound to give the same row. */
  static suits({ plan, schema }: LoadRun): boolean {
    return plan.strategy === 'mirror' && !schema.uses.readsClock && schema.uses.ofFile.length === 0 && !plan.duplicates;
  }

  static async take(run: LoadRun, parts: BoundPart[], whole: Input): Promise<Census> {
    const { session } = run;
    // A row vouches for its line only under the same spec, and with the same linked tables.
    const meaning = meaningOf([run.state.meaning, [...run.others.values()].map(({ version }) => version)]);
    if (!parts.every(({ part }) => part.lines)) {
      const inPlace = parts.filter(({ part }) => part.inPlace);
      if (inPlace.length > 0)
        run.startAgainWith(({ irregular }) => inPlace.forEach(({ part }) => irregular.add(part.file.absolute)));
      const salted = (row: string): string => `xor(${row}._hash, ${BigInt(`0x${meaning}`)}::ubigint)`;
      const rows =
        run.table.rows > 0
          ? await session.run(
              `create or replace temp table census as select ${salted('r')} as _hash, r._hash as own from (${whole.raw.sql}) as r`,
            )
          : 0;
      return new Census(run, parts, whole, vouching(salted('s')), rows);
    }

    let rows = 0;
    const lines = [];
    const shifts: [number, string][] = [];
    const counts = new Map<number, number>();
    await session.run('create or replace temp table census (_hash ubigint)');
    for (const { part, names } of parts) {
      const { delimiter, skip, sql, count: cut, only } = part.lines as Lines;
      const salt = createHash('sha256')
        .update(JSON.stringify([LINES_EDITION, meaning, names, delimiter]))
        .digest('hex');
      const count = await session.run(
        `insert into temp.census select ${fingerprint("coalesce(line, '')", salt.slice(0, 16))} from (${sql})`,
      );
      // A copy's rows find their fingerprints by line, so all must agree on where lines end.
      if (cut !== undefined && !(cut === count && (await only([], count))))
        run.startAgainWith(({ irregular }) => irregular.add(part.file.absolute));
      lines.push(
        `select ${part.delivery} as _file, place + ${skip + 1 - rows} as _line, _hash from placed where place >= ${rows} and place < ${rows + count}`,
      );
      counts.set(part.delivery, count);
      shifts.push([part.delivery, String(skip + 1 - rows)]);
      rows += count;
    }
    const [first] = await session.rows<{ row: string }>('select min(rowid)::varchar as "row" from temp.census');
    await session.run(
      `create or replace temp view census_lines as with placed as not materialized (select rowid - ${first?.row ?? 0} as place, _hash from temp.census) ${lines.join(' union all ')}`,
    );
    const place = `s._line - ${lookUp('s._file', shifts)} + ${first?.row ?? 0}`;
    const hash = await vouchingByPlace(session, parts, place, rows);
    return new Census(run, parts, whole, hash, rows, counts);
  }

  private get isOfLines(): boolean {
    return this.parts.every(({ part }) => part.lines);
  }

  private get table(): string {
    return this.isOfLines ? 'temp.census_lines' : 'temp.census';
  }

  /**
   * Puts the rows that no stored one vouches for into `temp.chosen`, and gives how many they are. The stored rows that
   * vouch for none go to `temp.unvouched`. Fingerprints are first summed by bucket, which is far cheaper than joining
   * them, and only the buckets whose sums differ are joined.
   */
  async compare(): Promise<number> {
    const { session, table } = this.run;
    const bits = Math.min(Math.max(Math.ceil(Math.log2(this.rows / ROWS_IN_BUCKET)), FEWEST_BITS), MOST_BITS);
    const width = `${1n << BigInt(64 - bits)}::ubigint`;
    // Only of a quotient does DuckDB know the range, and it then keeps the sums in a plain array.
    const bucket = `(_hash // ${width})::integer`;
    const sides = `select _hash, 1 as sign from temp.census union all select _hash, -1 from ${table.sql}`;
    // As a subquery, the bits would be joined to every row.
    const inDiffering = `_hash is null or get_bit(getvariable('differing'), ${bucket}) = 1`;
    await session.run(
      `set perfect_ht_threshold = ${bits + 1};
       create or replace temp table buckets as select ${bucket} as bucket from (${sides}) group by bucket
         having sum(sign * ((_hash | ${width}) & (2 * ${width} - 1))::bigint) <> 0;
       reset perfect_ht_threshold;
       set variable differing = (select bitstring_agg(bucket, 0, ${2 ** bits - 1}) from temp.buckets);
       create or replace temp table unpaired as select a.*, v._row from (from ${this.table} where ${inDiffering}) as a
         full join (select _row, _hash from ${table.sql} where ${inDiffering}) as v on a._hash = v._hash where a._hash is null or v._hash is null;
       create or replace temp table unvouched as select _row from temp.unpaired where _row is not null`,
    );
    return session.run(
      'create or replace temp table chosen as select * exclude (_row) from temp.unpaired where _row is null',
    );
  }

  /** Also chooses the rows with these fingerprints, and gives how many are then chosen. */
  async chooseToo(hashes: string): Promise<number> {
    return this.run.session.run(
      `create or replace temp table chosen as from ${this.table} where _hash in (select _hash from temp.chosen union all ${hashes})`,
    );
  }

  /** The chosen rows, with SQL for their fingerprints. */
  async chosen(): Promise<{ input: Input; hash: Vouching }> {
    const { run, whole } = this;
    if (!this.isOfLines) {
      const sql = `from (${whole.raw.sql}) where _hash in (select own from temp.chosen) order by _file, _line`;
      return { input: { ...whole, raw: { ...whole.raw, sql } }, hash: this.hash };
    }
    const parts = await withOnlyLines(run, this.parts, 'temp.chosen', this.lines);
    return {
      input: { ...whole, parts: [], raw: rawRowsOf(run, parts, whole.source) },
      hash: await vouchingByLine(
        run.session,
        parts,
        'left join temp.chosen as c on c._file = s._file and c._line = s._line',
      ),
    };
  }
}
