import { Failure } from '../../failure';
import type { Condition } from '../../sources/databases/database';
import { identifier, literal } from '../../sql/quote';
import { TIMESTAMPTZ } from '../../sql/types';
import { meaningOf } from '../columns/meaning';
import { Fate } from '../evaluate/flags';
import type { LoadRun } from '../load-run';
import { onScale, type OrderedColumn, orderedColumn, toldAs } from './ordered';
import type { DatabaseReader } from './reader';

const DEFAULT_SECONDS = { date: 86_400, timestamp: 600 };

/** The rows that may have changed since the last run. */
export interface Window {
  date: OrderedColumn;
  /** On the date's scale. */
  start: string;
  condition: Condition;
}

/** The highest date that a load has seen. It is kept in the load's state, and so is committed with the rows. */
export class Watermark {
  constructor(
    private readonly run: LoadRun,
    private readonly reader: DatabaseReader,
  ) {}

  /** Absent where every run reads everything. The first rows may have to settle its type. */
  get date(): OrderedColumn | undefined {
    const { plan, schema } = this.run;
    const applies = schema.date !== undefined && ['append', 'upsert', 'mirror'].includes(plan.strategy);
    return applies ? orderedColumn(this.run, this.reader, schema.date ?? '') : undefined;
  }

  async window(): Promise<Window | undefined> {
    const { date, value } = this;
    if (!date || value === undefined) return undefined;
    const { session, state } = this.run;
    // Rows before the floor are no longer known again, and would be appended twice.
    const start = `greatest(${literal(value)}::${date.scale} - ${this.lookback(date)}, ${literal(state.watermark?.floor)}::${date.scale})`;
    const [row] = await session.rows<{ start: string; told: string | null }>(
      `select ${start}::varchar as start, ${toldAs(date, start)} as told`,
    );
    if (!row?.told) return undefined;
    const column = date.remote;
    const of: Condition[] = [
      { kind: '>=', column, value: row.told },
      { kind: 'empty', column },
    ];
    return { date, start: row.start, condition: { kind: 'any', of } };
  }

  /** Moves on to the highest date among the staged rows, but not past `ceiling`. */
  async advance(ceiling?: string): Promise<void> {
    const { date } = this;
    const { session, state } = this.run;
    if (!date) return void (state.watermark = undefined);
    this.lookback(date);
    const own = date.measure(identifier(date.name));
    const isPast = date.scale === 'TIMESTAMP' ? `isfinite(${own}) and ${own} <= ${await this.now(date)}` : 'true';
    const [seen, most, newest] = [this.value, ceiling, state.watermark?.newest].map(
      (text) => `try_cast(${literal(text)} as ${date.scale})`,
    );
    const [row] = await session.rows<{ value: string | null; newest: string | null }>(
      `select greatest(${seen}, max(least(${own}, ${most})) filter (_fate <> ${Fate.skipped}))::varchar as value,
         greatest(${newest}, max(${own}))::varchar as newest
       from temp.staged where ${own} is not null and ${isPast}`,
    );
    const found = { value: row?.value ?? undefined, newest: row?.newest ?? undefined };
    state.watermark = { ...state.watermark, of: this.signature(date), ...found };
  }

  /** The highest date that the source has now, on the date's scale. */
  async highest(): Promise<string | undefined> {
    const { date, run } = this;
    if (!date) return undefined;
    const text = async (sql: string): Promise<string | undefined> =>
      (await run.session.rows<{ text: string | null }>(`select (${sql})::varchar as text`))[0]?.text ?? undefined;
    const now = date.scale === 'TIMESTAMP' ? await text(toldAs(date, await this.now(date))) : undefined;
    const isPast = now === undefined ? undefined : ({ kind: '<=', column: date.remote, value: now } as const);
    return text(onScale(date, literal(await this.reader.remote.extreme('highest', date.remote, isPast))));
  }

  private get value(): string | undefined {
    const { date } = this;
    const { watermark } = this.run.state;
    return date && watermark?.of === this.signature(date) ? watermark.value : undefined;
  }

  /** Another database or query starts afresh. With no key that would append every row again, so there it goes on. */
  private signature({ name, scale }: OrderedColumn): string {
    const { database, source } = this.reader;
    return meaningOf([name, scale, this.run.hasKey && [database.identity, source.relation]]);
  }

  /**
   * A time with no zone may be UTC or local, and the earlier of the two is safe for both. Local clocks also go back by
   * an hour in autumn.
   */
  private async now({ remote }: OrderedColumn): Promise<string> {
    const clock = await this.reader.database.clock();
    const [utc, local] = [clock.utc, clock.local].map((text) => `${literal(text)}::timestamp`) as [string, string];
    if (remote.type === TIMESTAMPTZ) return utc;
    const { timezone } = this.run.plan.source;
    const wall = timezone ? `timezone(${literal(timezone)}, ${utc}::timestamptz)` : local;
    return `if(${wall} = ${utc}, ${utc}, least(${utc}, ${wall} - interval 1 hour))`;
  }

  private lookback({ name, scale, remote }: OrderedColumn): string {
    const { lookback } = this.run.plan;
    const isNumber = scale === 'HUGEINT';
    if (lookback?.amount && isNumber !== (lookback.seconds === undefined)) {
      throw new Failure(
        `\`lookback ${lookback.text}\` does not suit \`${name}\`, which holds ${isNumber ? 'numbers. Write a bare number, such as `lookback 100`' : 'dates. Give it a unit, as in `lookback 3 days`'}.`,
      );
    }
    if (isNumber) return `${Math.ceil(lookback?.amount ?? 0)}::hugeint`;
    const isDate = remote.type === 'DATE' || this.run.schema.find(name)?.type === 'DATE';
    return `to_seconds(${lookback ? (lookback.seconds ?? 0) : DEFAULT_SECONDS[isDate ? 'date' : 'timestamp']})`;
  }
}
