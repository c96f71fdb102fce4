import type { Rule, Step } from '../../analysis/plan';
import { Failure } from '../../failure';
import { anyOf } from '../../sql/compose';
import { identifier, literal } from '../../sql/quote';
import { tidy } from '../../sql/text';
import { decimalOf, familyOf, TEXT, typeAsWritten } from '../../sql/types';
import type { Expression } from '../../syntax/expression';
import type { Column } from '../../warehouse/state';
import { LINE_TEXT } from '../../warehouse/trapped';
import type { Schema } from '../columns/schema';
import { isRaw, nameOf } from '../columns/uses';
import { misfitMessage } from '../convert/misfit';
import { textsOf, valuesFingerprint } from './content';
import { type Check, Fate, type Flag } from './flags';
import { takeKeptValues } from './kept';
import { applyStep, attempted, errorCheck, tested } from './steps';
import { type Setting, type Value, Values } from './values';

/** What to do with each row. A list of live keys, for one, needs far less than the load's own rows. */
export interface Recipe {
  columns: Column[];
  steps: Step[];
  /** Whether the key must be there. */
  hasKey?: boolean;
  /** The rest of the load's clauses: `required`, the rules, `delete when` and `replace by`. */
  hasRules?: boolean;
  /** What `_hash` is of: the row's values, or its text, which is the default. */
  identity?: 'values' | 'text' | 'none';
  /** Whether the columns that have fixes come out as they were before them. */
  showsSource?: boolean;
  /** Columns that also come out as they were before any fix, under their `sourceName`. */
  alsoSource?: string[];
}

export interface Evaluation {
  /** A query with a `valueName` for each column, the raw rows' origin, and `_texts`, `_fate`, `_flags` and `_part`. */
  sql: string;
  columns: Column[];
  flags: Flag[];
  /** The quoted names of its other columns. */
  extras: string[];
}

export const MALFORMED: Flag = {
  rule: 'malformed_line',
  action: 'trap',
  columns: [LINE_TEXT],
  problem: () =>
    literal(
      'The line is no whole row: it has too many or too few values, a quote out of place, JSON that is not valid or has a key twice, or a formula with no saved result',
    ),
};

export const DUPLICATE_KEY = 'duplicate_key';
const DUPLICATE_PROBLEM = 'Another row has the same key and different values';

export function sourceName(column: string): string {
  return identifier(`source.${column}`);
}

export function valueName(column: string): string {
  return identifier(`value.${column}`);
}

/** One query that takes each row through its types, fixes, computed columns and rules. It writes nothing. */
export async function evaluate(setting: Setting, recipe: Recipe): Promise<Evaluation> {
  const { schema, raw } = setting;
  const values = new Values(setting);
  values.readSource(recipe.columns);
  const hash = { values: valuesFingerprint(values), text: '_hash', none: 'null::ubigint' }[recipe.identity ?? 'text'];
  const stepChecks: Check[] = [];
  for (const step of recipe.steps) stepChecks.push(...(await applyStep(values, step)));
  const key = recipe.hasKey ? keyChecks(values) : { checks: [], isReadable: 'true' };
  if (recipe.hasRules) await takeKeptValues(values);
  const rules = recipe.hasRules
    ? await ruleChecks(values)
    : { checks: [], skips: 'false', isMark: 'false', part: 'null' };

  const identifying = [...schema.key.map(({ name }) => name), ...(schema.date ? [schema.date] : [])];
  const vital = new Set(identifying.flatMap((name) => [...(values.byName.get(name)?.origins ?? [])]));
  const duplicate = {
    rule: DUPLICATE_KEY,
    columns: schema.key.map(({ name }) => name),
    problem: () => literal(DUPLICATE_PROBLEM),
  };
  const checks: Check[] = [
    { ...duplicate, action: 'trap', raised: `coalesce(_aside = 'duplicate', false)`, bindsMarks: true },
    ...[...values.byName.values()].flatMap((value) => misfitCheck(values, value, vital.has(value.column.name))),
    ...stepChecks.map((check) => ({ ...check, bindsMarks: vital.has(check.rule.replace(/^error_/, '')) })),
    ...key.checks,
    ...rules.checks,
    ...values.linked.checks,
  ];
  const raised = (check: Check): string =>
    check.bindsMarks || rules.isMark === 'false' ? check.raised : `(${check.raised} and not ${rules.isMark})`;
  const any = (action: Flag['action']): string => anyOf(checks.filter((check) => check.action === action).map(raised));
  const fate = values.define(
    'fate',
    `case when _aside <> 'duplicate' then case _aside when 'blank' then ${Fate.blank} when 'skipped' then ${Fate.aside} else ${Fate.unkeyed} end
      when ${rules.skips} then ${Fate.skipped} when ${any('fail')} then ${Fate.failed}
      when ${any('trap')} then if(${key.isReadable}, ${Fate.trapped}, ${Fate.unkeyed})
      when ${rules.isMark} then ${Fate.mark} else ${Fate.valid} end::utinyint`,
  );
  const texts = checks.map((check) =>
    check.raised === 'false' ? 'null' : `case when ${raised(check)} then ${check.text ?? "''"} end`,
  );
  const flags = `case when ${fate} = ${Fate.valid} and not ${anyOf([any('warn'), any('note')])} or ${fate} in (${Fate.blank}, ${Fate.aside}) then null
    when _aside = 'malformed' then ['', ${checks.map(() => 'null').join(', ')}, _text] else [null, ${[...texts, ...textsOf(raw)].join(', ')}] end`;
  const outputs = [...values.byName.values()];
  // A decision on a trapped row goes by the values that it came with.
  const evidence = checks.flatMap(({ action, byValue = [] }) => (action === 'trap' ? byValue : []));
  const isFixed = (name: string): boolean => recipe.steps.some(({ column }) => schema.nameOf(column) === name);
  const alsoSource = [...new Set([...(recipe.alsoSource ?? []), ...evidence.filter(isFixed)])];
  return {
    sql: values.layers.select([
      ...outputs.map(
        ({ column, sql, source }) => `${(recipe.showsSource && source) || sql} as ${valueName(column.name)}`,
      ),
      `_file, _line, _item, ${hash} as _hash, [${textsOf(raw).join(', ')}] as _texts`,
      ...alsoSource.map(
        (name) => `${values.byName.get(name)?.source ?? values.byName.get(name)?.sql} as ${sourceName(name)}`,
      ),
      `${fate} as _fate`,
      `${flags} as _flags`,
      `${rules.part}::varchar as _part`,
    ]),
    columns: outputs.map(({ column }) => column),
    flags: [MALFORMED, ...checks],
    extras: alsoSource.map(sourceName),
  };
}

function misfitCheck(
  { setting: { schema, source } }: Values,
  { column, misfit, origins }: Value,
  bindsMarks: boolean,
): Check[] {
  // Every column has its place among the flags, so that two evaluations of one load can be put together.
  const reading = schema.readingOf(column, source) ?? { type: TEXT, style: 'inferred', formats: [] };
  const problem = (text: string): string => misfitMessage(column.name, text, reading, reading.style === 'declared');
  const columns = column.formula === undefined ? [column.name] : [...origins];
  return [
    {
      rule: `invalid_${column.name}`,
      action: 'trap',
      columns,
      raised: misfit ? `${misfit} is not null` : 'false',
      text: misfit,
      misfitOf: column.name,
      problem,
      bindsMarks,
    },
  ];
}

/** Empty in earnest: a value that could not be read has its own trap. */
function isEmpty(values: Values, { column, sql, origins }: Value): string {
  const isBlank = column.type === TEXT && !values.setting.raw.isPadded ? `${tidy(sql)} is null` : `${sql} is null`;
  return `(${isBlank} and not ${values.isBroken(origins)})`;
}

function missingCheck(rule: string, values: Values, value: Value, problem: string, when = 'true'): Check {
  const raised = when === 'true' ? isEmpty(values, value) : `(${when} and ${isEmpty(values, value)})`;
  return { rule, action: 'trap', columns: [...value.origins], raised, problem: () => literal(problem) };
}

function keyChecks(values: Values): { checks: Check[]; isReadable: string } {
  const parts = values.setting.schema.key.map(({ name, optional }) => ({
    optional,
    value: values.byName.get(name) as Value,
  }));
  const checks = parts
    .filter(({ optional }) => !optional)
    .map(({ value }) => ({
      ...missingCheck('missing_key', values, value, `${value.column.name} is empty, and is needed to identify the row`),
      bindsMarks: true,
    }));
  const faults = [...checks.map(({ raised }) => raised), ...parts.map(({ value }) => values.isBroken(value.origins))];
  return { checks, isReadable: `not ${anyOf(faults)}` };
}

async function ruleChecks(values: Values): Promise<{ checks: Check[]; skips: string; isMark: string; part: string }> {
  const { schema } = values.setting;
  const { plan } = schema;
  const checks: Check[] = [];
  const skips: string[] = [];
  const test = async (name: string, condition: Expression, clause: string, bindsMarks: boolean): Promise<string> => {
    const holds = tested(values, name, await values.bindCondition(condition, clause));
    checks.push({ ...errorCheck(name, clause, `${holds} is null`, values.originsOf([condition])), bindsMarks });
    return `coalesce(${holds}, false)`;
  };
  for (const { name } of plan.columns.filter(({ presence }) => presence === 'required')) {
    const value = values.find(name) as Value;
    checks.push(
      missingCheck(`missing_${value.column.name}`, values, value, `${value.column.name} is empty, and is required`),
    );
  }
  for (const rule of plan.rules) {
    const raised = await test(
      rule.name,
      rule.when,
      `${rule.action} ${rule.name} when ${rule.text}`,
      rule.action === 'skip',
    );
    if (rule.action === 'skip') skips.push(raised);
    const columns = [...values.originsOf([rule.when])];
    checks.push({
      rule: rule.name,
      action: rule.action,
      bindsMarks: rule.action === 'skip',
      isRule: true,
      columns,
      byValue: readByValue(schema, rule, columns),
      raised,
      problem: () => literal(problemOf(rule)),
    });
  }
  const isMark = plan.deleteWhen ? await test('delete_when', plan.deleteWhen, 'delete when', true) : 'false';
  const date = schema.date === undefined ? undefined : values.byName.get(schema.date);
  if (date) refuseUnordered(date.column);
  if (date && plan.deleteWhen) {
    const problem = `${date.column.name} is empty, and a delete needs its date`;
    checks.push({ ...missingCheck(`missing_${date.column.name}`, values, date, problem, isMark), bindsMarks: true });
  }
  const groups = [];
  for (const expression of plan.replaceBy) {
    const { result, isError } = attempted(values, 'group', await values.bind(expression, 'replace by'));
    checks.push(errorCheck('replace_by', 'replace by', isError, values.originsOf([expression])));
    groups.push({ result, isError });
  }
  const isGroupBroken = anyOf([
    values.isBroken(values.originsOf(plan.replaceBy)),
    ...groups.map(({ isError }) => isError),
  ]);
  const part =
    groups.length > 0
      ? `case when _aside is distinct from 'malformed' and not ${isGroupBroken} then ${partSql(groups.map(({ result }) => result))} end`
      : 'null';
  return { checks, skips: anyOf(skips), isMark, part };
}

/** Of the columns that a rule depends on, the source's own whose raw text plays no part. */
function readByValue(schema: Schema, { when }: Rule, columns: string[]): string[] {
  const inputs = [...schema.inputsOf(when), ...schema.stepsFor(columns).flatMap((step) => schema.inputsOfStep(step))];
  const spelled = inputs.filter(isRaw).map((reference) => schema.nameOf(nameOf(reference)));
  return schema.sourceColumns
    .map(({ name }) => name)
    .filter((name) => columns.includes(name) && !spelled.includes(name));
}

/** A group of `replace by` as one text. */
export function partSql(groupValues: string[]): string {
  return `to_json([${groupValues.map((sql) => `${sql}::varchar`).join(', ')}])::varchar`;
}

function problemOf({ message, text }: Rule): string {
  return message ?? `It is true that ${text.replace(/\s*\n\s*/g, ' ')}`;
}

function refuseUnordered({ name, type }: Column): void {
  if (
    !type ||
    familyOf(type) === 'moment' ||
    type.startsWith('TIMESTAMP_') ||
    (familyOf(type) === 'exact' && !decimalOf(type)?.scale)
  )
    return;
  throw new Failure(
    `The date field \`${name}\` is ${typeAsWritten(type)}. Declare it as a date, a timestamp or a whole number.`,
  );
}
