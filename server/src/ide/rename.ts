import { compile, type Diagnostic } from '../analysis/compile';
import { columnName, looseName, matchName } from '../analysis/names';
import type { LoadScope } from '../analysis/scope';
import { tableOf } from '../analysis/tables';
import { Refusal } from '../failure';
import { format } from '../syntax/format/format';
import { doubleQuoted, spelled } from '../syntax/spelling';
import { clausesOf, type StatementOf } from '../syntax/tree';
import { declaring, insertion, type Edit } from './clause-edits';
import { consequencesOf } from './consequences';
import { isSame, type Entity, type Names, type Occurrence } from './names';

export interface Renaming {
  text: string;
  /** What the edit cannot carry over, for the user to agree to first. */
  consequences: string[];
}

/** The name at an offset. Refuses one that is not the spec's to change. */
export function renameableAt(names: Names, offset: number): Occurrence {
  const [occurrence] = names.at(offset);
  if (!occurrence) throw new Refusal('Only connections, loads, links, rules and columns can be renamed.');
  if (names.spec.tree.problems.length > 0)
    throw new Refusal('Mend the syntax errors first: they may hide a use of the name.');
  const { kind, name, load } = occurrence.entity;
  if (kind === 'connection') return occurrence;
  if (!load) throw new Refusal(`\`${name}\` does not come from a load of this spec.`);
  const origin = kind === 'column' ? load.find(name)?.kind : undefined;
  if (origin === 'file')
    throw new Refusal(`\`${name}\` is built in. Give it another name with \`column NAME = ${name}\`.`);
  if (origin === 'ignored') throw new Refusal(`\`${name}\` is ignored, so its only name is the source's.`);
  return occurrence;
}

/** `haveRun` names the loads that may have a table. A spec that was formatted stays so. */
export function rename(names: Names, offset: number, typed: string, haveRun: ReadonlySet<string>): Renaming {
  const { entity } = renameableAt(names, offset);
  const name = typed.trim().replace(/^"(.*)"$/, '$1');
  if (columnName(name) === '' || /[\r\n]/.test(name))
    throw new Refusal('A name needs a letter or a digit, on one line.');
  const holders = entity.kind === 'column' ? names.scopes.filter((load) => holds(names, load, entity)) : [];
  const isRespelled =
    entity.kind === 'column' ? looseName(name) === looseName(entity.name) : name.toLowerCase() === entity.name;

  const edits = replacements(names, entity, name);
  if (!isRespelled) {
    refuseTaken(names, entity, holders, name);
    const carriers = holders.filter((load) => needsOldHeader(load, entity, haveRun));
    edits.push(...carriers.map((load) => oldHeader(names.spec.text, load, entity.name, name)));
  }
  const before = names.spec.text;
  const text = edits
    .sort((a, b) => b.start - a.start)
    .reduce((edited, { start, end, text }) => edited.slice(0, start) + text + edited.slice(end), before);
  const mistake = newMistake(before, text);
  if (mistake) throw new Refusal(mistake.message);
  const { load } = entity;
  return {
    text: (format(before) === before ? format(text) : undefined) ?? text,
    consequences:
      isRespelled || !load ? [] : consequencesOf(names, { entity: { ...entity, load }, name, holders, haveRun }),
  };
}

function replacements(names: Names, entity: Entity, name: string): Edit[] {
  const occurrences = names.of(entity);
  return occurrences.flatMap(({ start, end, form, side, isHistory }): Edit[] => {
    const whole = isHistory ? `${name}_history` : name;
    if (form === 'header') return [{ start, end, text: doubleQuoted(whole) }];
    if (form === 'query') return [{ start, end, text: names.spec.text[start - 1] === '"' ? whole : spelled(whole) }];
    const [old, text] = [names.spec.text.slice(start, end), spelled(whole)];
    if (!side) return [{ start, end, text }];
    const isOnBothSides = occurrences.some((other) => other.start === start && other.side !== side);
    if (isOnBothSides) return side === 'own' ? [{ start, end, text }] : [];
    return [{ start, end, text: side === 'own' ? `${text} = ${old}` : `${old} = ${text}` }];
  });
}

/** Whether a load's table has the column. */
function holds(names: Names, load: LoadScope, column: Entity): boolean {
  if (!isSame(names.column(load, column.name), column) || load.find(column.name)?.kind === 'ignored') return false;
  return load === column.load || !load.plan.ignore.others || hasColumn(load, column.name);
}

function hasColumn(load: LoadScope, name: string): boolean {
  const stored = tableOf(load).columns.map((column) => column.name);
  return matchName(name, stored) !== undefined;
}

function refuseTaken(names: Names, { kind }: Entity, holders: LoadScope[], name: string): void {
  if (kind === 'load' && names.of({ kind, name: name.toLowerCase() }).length > 0)
    throw new Refusal(`The spec already reads another table called \`${name}\`.`);
  const holder = holders.find((load) => load.find(name) ?? hasColumn(load, name));
  if (holder) throw new Refusal(`\`${holder.plan.name}\` already has a column \`${name}\`.`);
}

/** `from "…"` finds the column in the source, and has the next run carry its stored values and decisions over. */
function needsOldHeader(load: LoadScope, column: Entity, haveRun: ReadonlySet<string>): boolean {
  if (load.find(column.name)?.kind === 'computed') return false;
  return haveRun.has(load.plan.name) || (load === column.load && load.plan.source.header !== 'none');
}

function oldHeader(text: string, load: LoadScope, old: string, name: string): Edit {
  const header = load.schema.columns?.find((column) => column.name === old)?.header;
  const written = doubleQuoted(header !== undefined && columnName(header) === old ? header.replace(/\s+/g, ' ') : old);
  const declaration = clausesOf(load.node, 'column').find((clause) => load.identify(clause.name?.text ?? '') === old);
  if (!declaration) return declaring(text, load.node, [`${spelled(name)} from ${written}`]);
  return withHeader(text, declaration, written, name);
}

/** The old name goes first, as it won before. The new one needs no place among the headers. */
function withHeader(text: string, { options, end }: StatementOf<'column'>, header: string, name: string): Edit {
  const option = options.find((each) => each.name === 'from');
  if (option?.name !== 'from') return insertion(end, ` from ${header}`);
  const others = option.texts.filter(({ value }) => columnName(value) !== columnName(name));
  const headers = [header, ...others.map(({ start, end }) => text.slice(start, end))];
  return { start: option.start, end: option.end, text: `from ${headers.join(', ')}` };
}

function newMistake(before: string, after: string): Diagnostic | undefined {
  const errorsOf = (text: string): Diagnostic[] =>
    compile(text).diagnostics.filter(({ severity }) => severity === 'error');
  const [old, now] = [errorsOf(before), errorsOf(after)];
  const count = (errors: Diagnostic[], wanted: string): number => errors.filter(({ code }) => code === wanted).length;
  return now.find(({ code }) => count(now, code) > count(old, code));
}
