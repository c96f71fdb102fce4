import type { FileSource, Step } from '../../analysis/plan';
import { Failure } from '../../failure';
import { rawName, type RawRows, rawText } from '../../sources/rows';
import { anyOf, Layers } from '../../sql/compose';
import { conditionSql, expressionSql } from '../../sql/expression';
import { identifier } from '../../sql/quote';
import { trimmed } from '../../sql/text';
import { TEXT, typeAsWritten } from '../../sql/types';
import { type Expression, referencesIn } from '../../syntax/expression';
import { EngineError, type Session } from '../../warehouse/session';
import type { Column } from '../../warehouse/state';
import type { Schema } from '../columns/schema';
import { isRaw, nameOf } from '../columns/uses';
import { converted, convertedIfPlain, printedReading, quickCast } from '../convert/convert';
import { shortcut } from '../convert/shortcuts';
import type { Typed } from '../links/match';
import type { OtherTable } from '../links/tables';
import { linkUsesIn } from '../links/uses';
import type { Table } from '../table';
import { Linked } from './linked';

/** An expression does not suit the types of its columns. */
export class UnsuitedTypes extends Failure {}

/** A column at one point of the evaluation. */
export interface Value {
  column: Column;
  sql: string;
  /** Before any fix. */
  source?: string;
  /** Its text, where that did not convert; else NULL. */
  misfit?: string;
  /** Whether a step that sets it raised an error. */
  errors: string[];
  /** The columns that it was worked out from, itself too. */
  origins: Set<string>;
}

export interface Setting {
  session: Session;
  schema: Schema;
  source: FileSource;
  raw: RawRows;
  /** SQL and types for `file_name` and `file_date`. */
  ofFile: Map<string, { sql: string; type: string }>;
  /** The tables that the load reads, by name. */
  others: Map<string, OtherTable>;
  /** The columns whose stored values stay as they are for a key in that table. */
  kept?: { table: Table; columns: string[]; steps: Step[] };
  /** Whether to plan for every spelling, also in columns that have had only plain values. */
  isCareful: boolean;
  /** Whether a reviewer typed some of the values. */
  isCorrected: boolean;
}

/** An expression that DuckDB accepts. */
export type Bound = Typed;

type Resolver = (node: Expression) => Typed | undefined;

/** A row's values as the evaluation goes, and the SQL that reads and converts them. */
export class Values {
  readonly layers: Layers;
  readonly byName = new Map<string, Value>();
  readonly linked = new Linked(this);
  private names = 0;

  constructor(readonly setting: Setting) {
    this.layers = new Layers(setting.raw.sql, setting.raw.isUnordered ? '_line' : 'same');
  }

  /** Names the value of some SQL, for later layers to read. */
  define(label: string, sql: string): string {
    const name = this.newName(label);
    this.layers.add([[name, sql]]);
    return name;
  }

  /** Converts all source columns side by side. */
  readSource(columns: Column[]): void {
    const { raw } = this.setting;
    const conversions = columns.map((column) => {
      const from = raw.columns.get(column.name);
      const isText = from && !from.native && column.type === TEXT;
      const input = isText ? rawText(raw, column.name) : from ? rawName(column.name) : 'null';
      return { column, ...this.conversion(column, input, from ? (from.native ?? TEXT) : column.type) };
    });
    for (const layer of [0, 1, 2, 3])
      this.layers.add(conversions.flatMap(({ layers }) => layers.slice(layer, layer + 1)));
    for (const { column, sql, misfit } of conversions) {
      this.byName.set(column.name, { column, sql, source: sql, misfit, errors: [], origins: new Set([column.name]) });
    }
  }

  /** Converts what a step gives to its column's type, exactly. */
  store(column: Column, input: string, type: string | undefined): { sql: string; misfit?: string } {
    const { layers, ...stored } = this.conversion(column, type === TEXT ? trimmed(input) : input, type ?? column.type);
    for (const layer of layers) this.layers.add([layer]);
    return stored;
  }

  find(name: string): Value | undefined {
    return this.byName.get(this.setting.schema.nameOf(name));
  }

  originsOf(expressions: Expression[]): Set<string> {
    return new Set(
      expressions
        .flatMap((expression) => this.setting.schema.inputsOf(expression))
        .flatMap((reference) => [...(this.find(nameOf(reference))?.origins ?? [])]),
    );
  }

  /** Whether one of these columns has no value because it could not be read or worked out. */
  isBroken(origins: Iterable<string>): string {
    const values = [...origins].flatMap((name) => this.byName.get(name) ?? []);
    return anyOf(values.flatMap(({ misfit, errors }) => [...(misfit ? [`${misfit} is not null`] : []), ...errors]));
  }

  /** A column as it is at this point. */
  current(name: string): Typed {
    return this.resolve({ kind: 'reference', name: { text: name, start: 0, end: 0 }, start: 0, end: 0 }) as Typed;
  }

  /** `clause` is for messages. */
  async bind(expression: Expression, clause: string): Promise<Bound> {
    const resolve = await this.resolverFor(expression, clause);
    return {
      sql: expressionSql(expression, (node) => resolve(node)?.sql),
      type: await this.typeOf(expression, resolve, clause),
    };
  }

  /**
   * A value that could not be read is unknown rather than empty, so a test of it is neither true nor false: `skip … when
   * amount is null` must not drop "12,x". Where `beside` reads a column's raw text, the spec is dealing with that itself.
   */
  async bindCondition(condition: Expression, clause: string, beside: Expression[] = []): Promise<Bound> {
    const handled = [condition, ...beside]
      .flatMap(referencesIn)
      .filter(isRaw)
      .map((reference) => this.find(nameOf(reference))?.column.name);
    const resolve = await this.resolverFor(condition, clause);
    const sql = conditionSql(condition, (test) => {
      const isBroken = this.isBroken([...this.originsOf([test])].filter((name) => !handled.includes(name)));
      const plain = expressionSql(test, (node) => resolve(node)?.sql);
      return isBroken === 'false' ? plain : `case when not ${isBroken} then ${plain} end`;
    });
    const bound = { sql, type: await this.typeOf(condition, resolve, clause) };
    if (bound.type === undefined || bound.type === 'BOOLEAN') return bound;
    throw new UnsuitedTypes(
      `The condition of \`${clause}\` gives ${typeAsWritten(bound.type)}, not true or false. Compare it with something.`,
    );
  }

  /** Asks DuckDB, on a row of NULLs of the right types. A bare NULL has no type. */
  async typeOf(
    expression: Expression,
    resolve: Resolver,
    clause: string,
    wrap = (sql: string): string => sql,
  ): Promise<string | undefined> {
    const inputs: { label?: string; type: string }[] = [];
    const probe = expressionSql(expression, (node) => {
      const found = resolve(node);
      if (!found?.type) return found && 'null';
      return `c${inputs.push({ label: node.kind === 'reference' ? node.name.text : undefined, type: found.type })}`;
    });
    const from = `(select 1${inputs.map(({ type }, index) => `, null::${type} as c${index + 1}`).join('')})`;
    try {
      const [result] = await this.setting.session.describe(`select ${wrap(`try(${probe})`)} from ${from}`);
      return result?.type === '"NULL"' ? undefined : result?.type;
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      const types = [
        ...new Set(inputs.flatMap(({ label, type }) => (label ? `\`${label}\` is ${typeAsWritten(type)}` : []))),
      ];
      const advice = types.length > 0 ? ` Here ${types.join(', ')}; a \`column\` clause or a cast changes that.` : '';
      throw new UnsuitedTypes(
        `\`${clause}\` cannot be evaluated: ${error.message.replace(/\.?( You might need.*| - an explicit.*)?$/, '.')}${advice}`,
      );
    }
  }

  /** Nothing for what is no reference. */
  resolve(reference: Expression): Typed | undefined {
    if (reference.kind !== 'reference') return undefined;
    const name = nameOf(reference);
    const value = this.find(name);
    if (!value) {
      const ofFile = this.setting.ofFile.get(name.replace(/^file_?/, 'file_'));
      if (ofFile) return ofFile;
      throw new Failure(`There is no column \`${name}\` to read.`);
    }
    if (isRaw(reference)) return { sql: `(${rawText(this.setting.raw, value.column.name)})`, type: TEXT };
    // A bare NULL suits any expression, as a column with no value yet must.
    const { type } = value.column;
    return { sql: !type ? 'null' : reference.qualifier ? (value.source ?? value.sql) : value.sql, type };
  }

  private async resolverFor(expression: Expression, clause: string): Promise<Resolver> {
    const linked = new Map<Expression, Typed>();
    for (const use of linkUsesIn(expression, this.setting.schema.plan.links))
      linked.set(use.node, await this.linked.read(use, clause));
    return (node) => linked.get(node) ?? this.resolve(node);
  }

  /** Up to four layers: a shortcut for the column's usual spelling, DuckDB's quick cast, the exact value, and the text of a misfit. */
  private conversion(
    column: Column,
    input: string,
    from: string | undefined,
  ): { layers: [string, string][]; sql: string; misfit?: string } {
    const sql = this.newName(column.name);
    const text = from === TEXT ? input : `${input}::varchar`;
    if (from === column.type || column.type === TEXT)
      return {
        layers: [[sql, from === column.type && input !== 'null' ? input : `${input}::${column.type ?? TEXT}`]],
        sql,
      };
    const misfit = this.newName(`${column.name} misfit`);
    const { schema, source, raw, isCorrected } = this.setting;
    const usual = schema.readingOf(column, source);
    const own = usual && { ...usual, isOpenMinded: isCorrected };
    const quick = this.newName(`${column.name} cast`);
    const reading = own && (from === TEXT || own.style === 'key' || own.formats.length > 0 ? own : printedReading(own));
    // A delete mark's misfits teach nothing, and its fingerprint must not change when another row's do.
    const isCareful = this.setting.isCareful || column.habits.isSpelled || schema.plan.deleteWhen !== undefined;
    // Only text holds a JSON "", so a column that has nothing else must learn of it.
    const keepsEmpty =
      !column.type && !raw.isPadded && column.formula === undefined && schema.roleOf(column) === 'free';
    const short = from === TEXT && isCareful && reading ? shortcut(text, reading) : undefined;
    const usualValue = this.newName(`${column.name} shortcut`);
    const cast = quickCast(text, reading?.type ?? TEXT);
    const value = reading ? (isCareful ? converted : convertedIfPlain)(text, quick, reading) : 'null::varchar';
    const layers: [string, string][] = [
      ...(short ? [[usualValue, short] as [string, string]] : []),
      // A cast that fails costs as much as ten that do not.
      [quick, short ? `case when ${usualValue} is null then ${cast} end` : cast],
      [sql, short ? `coalesce(${usualValue}, ${value})` : value],
      [
        misfit,
        keepsEmpty ? text : `case when ${sql} is null and ${text} <> '' then ${isCareful ? trimmed(text) : text} end`,
      ],
    ];
    return { layers, sql, misfit };
  }

  newName(label: string): string {
    return identifier(`${label} #${++this.names}`);
  }
}
