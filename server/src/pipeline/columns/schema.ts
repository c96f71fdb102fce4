import { columnName, matchName } from '../../analysis/names';
import type { DeclaredColumn, FileSource, LoadPlan, Step } from '../../analysis/plan';
import { allOf } from '../../sql/compose';
import { identifier } from '../../sql/quote';
import { TEXT } from '../../sql/types';
import type { Expression, Reference } from '../../syntax/expression';
import type { Column } from '../../warehouse/state';
import type { Reading } from '../convert/reading';
import { inputsOf, linkUsesIn } from '../links/uses';
import { bindHeaders } from './binding';
import { meaningOf } from './meaning';
import { expressionsOfStep, isRaw, nameOf, Uses } from './uses';

/** What decides a column's type: its declaration, or else the most demanding use of it. */
export type Role = 'declared' | 'date' | 'key' | 'read' | 'free';

/** A load's columns as its spec and its files so far make them. */
export class Schema {
  readonly uses: Uses;
  /** The columns that got their type in this run. No released value depends on it, so it may still turn into text. */
  readonly unproven = new Set<string>();

  constructor(
    readonly plan: LoadPlan,
    /** Changed in place as files bring columns and values settle types. */
    readonly columns: Column[],
  ) {
    this.uses = new Uses(plan);
  }

  get sourceColumns(): Column[] {
    return this.columns.filter(({ formula }) => formula === undefined);
  }

  /** `name` may be spelled as in the spec. */
  find(name: string): Column | undefined {
    const exact = this.columns.find((column) => column.name === name);
    if (exact) return exact;
    const match = matchName(
      name,
      this.columns.map((column) => column.name),
    );
    return this.columns.find((column) => column.name === match);
  }

  nameOf(spelled: string): string {
    return this.find(spelled)?.name ?? columnName(spelled);
  }

  /** In the order of their names, so that the order in the spec means nothing. */
  get key(): { name: string; optional: boolean }[] {
    const parts = this.plan.key.map(({ column, optional }) => ({ name: this.nameOf(column), optional }));
    return parts.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** SQL that compares a part of the key. Only `=` lets DuckDB pass over the rows that cannot match as it scans. */
  equalsOf(name: string): string {
    return this.key.some((part) => part.name === name && !part.optional) ? '=' : 'is not distinct from';
  }

  sameKey(a: string, b: string): string {
    return allOf(
      this.key.map(({ name }) => `${a}.${identifier(name)} ${this.equalsOf(name)} ${b}.${identifier(name)}`),
    );
  }

  /** The columns in which a change is no change. */
  get untracked(): string[] {
    return this.plan.columns.filter(({ untracked }) => untracked).map(({ name }) => this.nameOf(name));
  }

  get date(): string | undefined {
    return this.plan.date && this.nameOf(this.plan.date);
  }

  /** The spec's steps, after those that store `file_name` or `file_date` where the key or the date field is one. */
  get steps(): Step[] {
    const stored = this.uses.ofFile.filter((name) => {
      const isComputed = this.plan.steps.some(({ kind, column }) => kind === 'computed' && column === name);
      const isFromSource = this.sourceColumns.some((column) => column.name === name);
      return !isComputed && !isFromSource && (this.date === name || this.key.some((part) => part.name === name));
    });
    const nowhere = { start: 0, end: 0 };
    const implied = stored.map((column): Step => {
      const value = { kind: 'reference', name: { text: column, ...nowhere }, ...nowhere } as const;
      return { kind: 'computed', column, value, text: column };
    });
    return [...implied, ...this.plan.steps];
  }

  formulaOf(name: string): string {
    const steps = this.steps.filter(({ column }) => this.nameOf(column) === name);
    const links = steps
      .flatMap(expressionsOfStep)
      .flatMap((expression) => linkUsesIn(expression, this.plan.links).map(({ link }) => link));
    return meaningOf([...steps, ...links]);
  }

  bind(headers: string[]): (string | undefined)[] {
    return bindHeaders(headers, this.plan, this.uses, this.columns);
  }

  /** The columns that the load cannot do without, and that are not among `names`. */
  lacking(names: (string | undefined)[], needed = this.uses.needed): string[] {
    const present = names.filter((name) => name !== undefined);
    return needed.filter((name) => !matchName(name, present));
  }

  add(name: string, more: Partial<Column>): Column {
    const column = { name, habits: {}, ...more };
    const firstComputed = this.columns.findIndex(({ formula }) => formula !== undefined);
    this.columns.splice(
      more.formula !== undefined || firstComputed < 0 ? this.columns.length : firstComputed,
      0,
      column,
    );
    return column;
  }

  /** Forgets the types of undeclared columns. */
  inferAfresh(): void {
    for (const column of this.sourceColumns) if (!this.declaredType(column)) column.type = undefined;
  }

  /** The same for a table that follows another: it also loses the columns that are not among `names`. */
  followSource(names: (string | undefined)[]): void {
    const lost = this.sourceColumns.filter(({ name }) => !names.includes(name) && !matchName(name, this.uses.named));
    for (const column of lost) this.columns.splice(this.columns.indexOf(column), 1);
    this.inferAfresh();
  }

  /** What an expression reads of its own row. */
  inputsOf(expression: Expression): Reference[] {
    return inputsOf(expression, this.plan.links);
  }

  inputsOfStep(step: Step): Reference[] {
    return expressionsOfStep(step).flatMap((expression) => this.inputsOf(expression));
  }

  /** The steps that these columns depend on, in order. */
  stepsFor(names: string[]): Step[] {
    const wanted = new Set(names);
    const steps = this.steps.toReversed().filter((step) => {
      if (!wanted.has(this.nameOf(step.column))) return false;
      for (const reference of this.inputsOfStep(step)) wanted.add(this.nameOf(nameOf(reference)));
      return true;
    });
    return steps.reverse();
  }

  /** The key's columns, and those that it is worked out from. */
  get keyInputs(): Set<string> {
    const key = this.key.map(({ name }) => name);
    const inputs = this.stepsFor(key).flatMap((step) => this.inputsOfStep(step));
    return new Set([...key, ...inputs.map((reference) => this.nameOf(nameOf(reference)))]);
  }

  /** Whether a text key is worked out from it, so that `1` becoming `1.00` would be another key. */
  spellsKey(column: Column): boolean {
    const key = this.key
      .map(({ name }) => name)
      .filter((name) => name !== column.name && this.find(name)?.type === TEXT);
    const inputs = this.stepsFor(key).flatMap((step) => this.inputsOfStep(step));
    return inputs.some((reference) => !isRaw(reference) && this.find(nameOf(reference)) === column);
  }

  declarationOf(column: Column): DeclaredColumn | undefined {
    return (
      this.plan.columns.find(({ name }) => name === column.name) ??
      this.plan.columns.find(({ name }) => this.isColumn(name, column))
    );
  }

  /** A `format` alone says whether the column holds dates or timestamps. */
  declaredType(column: Column): string | undefined {
    const computed = this.plan.steps.find((step) => step.kind === 'computed' && step.column === column.name);
    if (computed?.kind === 'computed') return computed.type;
    const { type, formats = [] } = this.declarationOf(column) ?? {};
    if (type !== undefined || formats.length === 0) return type;
    return formats.some((format) => /%-?[HIMSfgnTXc]/.test(format)) ? 'TIMESTAMP' : 'DATE';
  }

  roleOf(column: Column): Role {
    if (column.formula !== undefined || this.declaredType(column)) return 'declared';
    if ([this.plan.date, this.plan.backfill?.column].some((name) => name && this.isColumn(name, column))) return 'date';
    if (this.plan.key.some((part) => this.isColumn(part.column, column))) return 'key';
    return this.uses.read.some((name) => this.isColumn(name, column)) ? 'read' : 'free';
  }

  /** Nothing for a column whose type is not settled. */
  readingOf(column: Column, { decimal, timezone }: FileSource): Reading | undefined {
    if (!column.type) return undefined;
    const role = this.roleOf(column);
    const style = role === 'declared' || role === 'date' ? 'declared' : role === 'key' ? 'key' : 'inferred';
    return {
      type: column.type,
      style,
      formats: this.declarationOf(column)?.formats ?? [],
      habits: column.habits,
      decimal,
      timezone,
    };
  }

  private isColumn(spelled: string, column: Column): boolean {
    return (
      spelled === column.name ||
      (spelled.replaceAll('_', '') === column.name.replaceAll('_', '') && this.find(spelled) === column)
    );
  }
}
