import type { FileSource } from '../../analysis/plan';
import { Failure } from '../../failure';
import { LOOSE_DECIMAL } from '../../sources/databases/remote-rows';
import { type RawRows, rawName } from '../../sources/rows';
import { literal } from '../../sql/quote';
import { decimalOf, familyOf, isNumeric, TEXT, typeAsWritten } from '../../sql/types';
import type { Column } from '../../warehouse/state';
import { wasShown } from '../convert/reading';
import { study, type Study, studyIfPlain } from '../convert/study';
import { UnsuitedTypes } from '../evaluate/values';
import type { LoadRun } from '../load-run';
import { firstType, widerType } from './infer';

const SAMPLE_ROWS = 2000;

/** The values of a column that do fit its type: how many they are, and the most digits before the point. */
export interface Fitting {
  count: number;
  digits: number;
}

/**
 * Settles types and spellings at little cost. It guesses from a sample; staging then tries every value, and whatever does
 * not fit comes back here. So the result holds for all values, and clean ones are read just once.
 */
export class Learner {
  /** The columns that have been studied in full. */
  private readonly known = new Set<Column>();
  /** Whether the sample has a column of numbers with decimal commas. */
  private sawCommas = false;

  constructor(
    private readonly run: LoadRun,
    private readonly raw: RawRows,
    private readonly source: FileSource,
    /** Whether a value with two readings is merely a misfit, and does not fail the load. */
    private readonly isLenient = false,
  ) {}

  /** `newcomers` are the columns that the load has not read before. */
  async guess(newcomers: Column[]): Promise<void> {
    const open = newcomers.filter((column) => this.isOpen(column) && !this.raw.columns.get(column.name)?.native);
    if (open.length === 0) return;
    const values = await this.rawValues(open, SAMPLE_ROWS);
    const sample = (await this.learnIfPlain(open, values)) ? new Map<Column, Study>() : await this.studies(values);
    const isAll = (await this.run.session.count('temp.sample')) < SAMPLE_ROWS;
    this.sawCommas = [...sample.values()].some(
      ({ comma, point, spelled, total }) => comma !== null && point === null && spelled === total,
    );
    for (const [column, found] of sample) this.learn(column, found);
    const doubtful = open.filter((column) => {
      const isOutvoted = column.type === TEXT && this.run.schema.roleOf(column) === 'read';
      return !column.type || isOutvoted || this.undecided(column, sample.get(column));
    });
    if (isAll) for (const column of open) this.known.add(column);
    else await this.studyInFull(doubtful);
  }

  /** An expression may be refused only because the sample showed the wrong majority. Throws `error` unless that may be so. */
  async reconsider(error: unknown): Promise<undefined> {
    const guessed = this.run.schema.sourceColumns.filter((column) => this.isGuessedByMajority(column));
    if (!(error instanceof UnsuitedTypes) || guessed.length === 0) throw error;
    await this.studyInFull(guessed);
  }

  /** `misfits` is a query as `study` takes it. Gives whether to stage again. */
  async revise(misfits: string, fittingOf: (column: Column) => Promise<Fitting>): Promise<boolean> {
    const { schema } = this.run;
    const before = JSON.stringify(schema.columns);
    const studies = await this.studies(misfits);
    for (const [column, found] of studies) {
      const fitting = schema.roleOf(column) === 'declared' ? undefined : await fittingOf(column);
      if (this.isGuessedByMajority(column) && found.total >= (fitting?.count ?? 0)) await this.studyInFull([column]);
      else if (!column.type && found.total === 0) column.type = TEXT;
      else this.learn(column, found, fitting?.digits);
    }
    if (JSON.stringify(schema.columns) === before)
      for (const [column, found] of studies) this.refuseGuessing(column, found);
    return JSON.stringify(schema.columns) !== before;
  }

  /** Whether values can tell anything about it. */
  isOpen(column: Column): boolean {
    const { type } = column;
    if (!type) return true;
    if (this.run.schema.roleOf(column) !== 'declared') return type !== TEXT;
    return isNumeric(type) || (familyOf(type) === 'moment' && !this.run.schema.declarationOf(column)?.formats.length);
  }

  private isGuessedByMajority(column: Column): boolean {
    const { schema, table } = this.run;
    const isGuessed = schema.unproven.has(column.name) && !this.known.has(column) && !table.holds(column);
    return isGuessed && this.raw.columns.has(column.name) && ['read', 'date'].includes(schema.roleOf(column));
  }

  private async studyInFull(columns: Column[]): Promise<void> {
    if (columns.length === 0) return;
    const studies = await this.studies(await this.rawValues(columns));
    for (const column of columns) {
      this.known.add(column);
      if (this.run.schema.unproven.has(column.name)) column.type = undefined;
      const found = studies.get(column);
      if (found) this.learn(column, found);
    }
  }

  /** Declared columns have only habits to learn. Gives whether that was all. */
  private async learnIfPlain(columns: Column[], values: string): Promise<boolean> {
    const { schema, session } = this.run;
    const areDeclared = columns.every((column) => column.type && schema.roleOf(column) === 'declared');
    const found = areDeclared ? await studyIfPlain(session, values) : undefined;
    for (const { name, point } of found ?? []) {
      const column = schema.find(name);
      if (column && isNumeric(column.type ?? TEXT)) noteHabit(column, 'point', point);
    }
    return found !== undefined;
  }

  /** A query as `study` takes it. */
  private async rawValues(columns: Column[], limit?: number): Promise<string> {
    const present = columns.filter(({ name }) => this.raw.columns.has(name));
    let rows = `select _file, [${present.map(({ name }) => `${rawName(name)}::varchar`).join(', ')}]::varchar[] as texts from (${this.raw.sql}) where _aside is null`;
    if (limit !== undefined) {
      await this.run.session.run(`create or replace temp table sample as ${rows} limit ${limit}`);
      rows = 'from temp.sample';
    }
    const names = `[${present.map(({ name }) => literal(name)).join(', ')}]::varchar[]`;
    return `select unnest(${names}) as name, _file, unnest(texts) as text, true as matters from (${rows})`;
  }

  private async studies(values: string): Promise<Map<Column, Study>> {
    const found = await study(this.run.session, values, this.source.decimal);
    return new Map(
      found.flatMap((one) =>
        this.run.schema.columns.filter(({ name }) => name === one.name).map((column) => [column, one] as const),
      ),
    );
  }

  private learn(column: Column, found: Study, digitsSoFar = 0): void {
    const { schema } = this.run;
    const role = schema.roleOf(column);
    const mayBeGrouped = this.mayBeGrouped(column, found);
    if (mayBeGrouped && (role === 'free' || role === 'read')) {
      if (!column.type || schema.unproven.has(column.name)) this.retype(column, TEXT);
    } else if (!column.type) {
      column.type = firstType(role, found);
      if (column.type) schema.unproven.add(column.name);
    } else if (role !== 'declared' && !keepsItsType(column)) {
      const wider = widerType(
        { type: column.type, role, isUnproven: schema.unproven.has(column.name), digitsSoFar },
        found,
      );
      if (!this.run.table.wouldChangeKeys(column, wider)) this.retype(column, wider);
    }
    if (familyOf(column.type ?? TEXT) === 'moment') {
      noteHabit(column, 'dayFirst', found.dayFirst);
      noteHabit(column, 'monthFirst', found.monthFirst);
    } else if (isNumeric(column.type ?? TEXT) && (role === 'declared' || role === 'date')) {
      noteHabit(column, 'point', found.point);
      noteHabit(column, 'comma', found.comma);
      // A number that a program wrote has a point, whatever the texts beside it have.
      if (this.raw.hasTypedNumbers) noteHabit(column, 'point', found.comma);
      if (found.currency !== null) column.habits.currency ??= found.currency;
    }
  }

  /** Beside columns with decimal commas, `1.200` is more likely twelve hundred than not. Says so, if that is the case here. */
  private mayBeGrouped(column: Column, found: Study): boolean {
    const { schema, deliveries, notify } = this.run;
    const value = found.twoWay?.find(({ kind, text }) => kind === 'number' && text.includes('.'));
    const { point, comma } = column.habits;
    const hasOwnEvidence =
      (found.point ?? found.comma ?? point ?? comma) !== undefined ||
      (decimalOf(column.type ?? TEXT) && schema.roleOf(column) !== 'declared');
    if (!value || this.source.decimal || hasOwnEvidence || found.spelled < found.total) return false;
    const hasCommas =
      this.sawCommas ||
      schema.columns.some(
        ({ habits }) => wasShown(habits.comma, value.delivery) && !wasShown(habits.point, value.delivery),
      );
    const taken =
      schema.roleOf(column) === 'declared' ? 'its point is taken for a decimal point' : 'it is not taken for a number';
    if (hasCommas) {
      notify(
        `Column \`${column.name}\` of ${deliveries.pathOf(value.delivery)} has "${value.text}" beside columns with decimal commas, and ${taken}. Write \`decimal ','\` after the path if the point parts thousands.`,
      );
    }
    return hasCommas;
  }

  /** An earlier file of this run has lost its spelling by now, so a column that turns into text starts the load again. */
  private retype(column: Column, type: string): void {
    const losesSpelling =
      type !== column.type && (type === TEXT || type === 'DOUBLE') && this.run.schema.roleOf(column) !== 'key';
    if (losesSpelling && this.run.table.holds(column))
      this.run.startAgainWith(({ types }) => types.set(column.name, type));
    column.type = type;
  }

  /** The first value that has two readings, with nothing to choose between them. */
  private undecided(column: Column, found: Study | undefined): NonNullable<Study['twoWay']>[number] | undefined {
    const reading = this.run.schema.readingOf(column, this.source);
    if (!reading || reading.style === 'key') return undefined;
    const { dayFirst, monthFirst, point, comma } = column.habits;
    return found?.twoWay?.find(({ kind, delivery, text }) => {
      if (kind === 'date')
        return familyOf(reading.type) === 'moment' && wasShown(dayFirst, delivery) === wasShown(monthFirst, delivery);
      if (!isNumeric(reading.type) || reading.style !== 'declared' || reading.decimal) return false;
      return wasShown(comma, delivery) ? wasShown(point, delivery) : !wasShown(point, delivery) && text.includes(',');
    });
  }

  private refuseGuessing(column: Column, found: Study): void {
    const value = this.undecided(column, found);
    if (!value) return;
    const { schema } = this.run;
    const role = schema.roleOf(column);
    if (schema.unproven.has(column.name) && (role === 'free' || role === 'read')) {
      this.retype(column, TEXT);
      return;
    }
    if (this.isLenient) return;
    const where = `"${value.text}" in column \`${column.name}\` of ${this.run.deliveries.pathOf(value.delivery)}`;
    if (value.kind === 'number') {
      throw new Failure(
        `${where} has two readings, and the column's other values do not settle it. Write \`decimal '.'\` or \`decimal ','\` at the end of the \`from\` clause.`,
      );
    }
    const between = value.text.includes('/') ? '/' : '-';
    const clock = /\d:\d\d:\d\d/.test(value.text) ? ' %H:%M:%S' : value.text.includes(':') ? ' %H:%M' : '';
    const [dayFirst, monthFirst] = [
      ['%d', '%m'],
      ['%m', '%d'],
    ].map((codes) => `format '${[...codes, '%Y'].join(between)}${clock}'`);
    throw new Failure(
      `${where} could be day first or month first, and the column's other values do not settle it. Declare \`column ${column.name} ${typeAsWritten(column.type ?? TEXT)} ${dayFirst}\`, or \`${monthFirst}\`.`,
    );
  }
}

function noteHabit(
  { habits }: Column,
  habit: 'dayFirst' | 'monthFirst' | 'point' | 'comma',
  since: number | null,
): void {
  if (since !== null) habits[habit] = Math.min(since, habits[habit] ?? since);
}

/** A database's numbers that have no scale of their own come as the widest whole number, and their values settle one. */
function keepsItsType({ type, given }: Column): boolean {
  return type === given && given !== LOOSE_DECIMAL.type;
}
