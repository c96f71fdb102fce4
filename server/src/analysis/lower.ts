import type { Name, Span } from '../syntax/expression';
import { intervalUnit, PERIODS, SECONDS_BY_UNIT } from '../syntax/keywords';
import {
  clausesOf,
  type Duration,
  type FileOption,
  type Literal,
  type LoadNode,
  type SourceNode,
  type StatementOf,
} from '../syntax/tree';
import { TIME_ZONES } from './catalog';
import { connectionOf } from './connections';
import { columnName } from './names';
import type {
  Connection,
  DeclaredColumn,
  FileSource,
  Link,
  LoadPlan,
  Rule,
  Step,
  Strategy,
  Target,
  Upstream,
} from './plan';
import { columnType } from './types';

export interface LoweredLoad {
  node: LoadNode;
  plan: LoadPlan;
}

/** What a load means. Of a repeated clause the first counts, and a clause that lacks its name is left out. */
export function lowerLoad(load: LoadNode, text: string, connections: Connection[] = []): LoadPlan {
  const written = ({ start, end }: Span): string => text.slice(start, end);
  const [strategy] = clausesOf(load, 'strategy');
  const [keysFrom] = clausesOf(load, 'keys from');
  const [date] = clausesOf(load, 'date');
  const targets = clausesOf(load, 'publish').flatMap((clause) => lowerTarget(clause, connections) ?? []);
  const ignores = clausesOf(load, 'ignore');
  const source = clausesOf(load, 'from')[0]?.source ?? { options: [] };
  const [reconcile] = clausesOf(load, 'reconcile');
  const limit = (guard: string): number | undefined =>
    clausesOf(load, 'limit').find((clause) => clause.guard === guard)?.percent?.value;
  return {
    name: load.header.name?.text.toLowerCase() ?? '',
    source: lowerSource(source),
    upstream: lowerUpstream(source, connections),
    links: clausesOf(load, 'link').flatMap(lowerLink),
    dependsOn: [],
    strategy: strategyOf(load) ?? 'append',
    replaceBy: strategy?.by ?? [],
    key: (clausesOf(load, 'key')[0]?.parts ?? []).map(({ name, optional }) => ({
      column: columnName(name.text),
      optional,
    })),
    date: date?.column && columnName(date.column.text),
    lookback: lowerLookback(date?.lookback),
    columns: clausesOf(load, 'column').flatMap(lowerColumn),
    ignore: {
      columns: ignores.flatMap(({ columns }) => columns.map((name) => columnName(name.text))),
      others: ignores.some(({ others }) => others),
    },
    steps: clausesOf(load, 'fix', 'computed').flatMap((clause) => lowerStep(clause, written(clause))),
    rules: clausesOf(load, 'rule').flatMap(({ action, name, when, message }): Rule[] =>
      name ? [{ action, name: name.text.toLowerCase(), when, text: written(when), message: message?.value }] : [],
    ),
    deleteWhen: clausesOf(load, 'delete when')[0]?.when,
    keysFrom: keysFrom && lowerSource(keysFrom.source),
    keysUpstream: keysFrom && lowerUpstream(keysFrom.source, connections),
    duplicates: clausesOf(load, 'duplicates')[0]?.keep,
    keepsHistory: clausesOf(load, 'keep history').length > 0 || undefined,
    limits: { deletes: limit('deletes'), trapped: limit('trapped'), age: lowerAge(clausesOf(load, 'limit age')[0]) },
    reconcile: reconcile && {
      by: reconcile.by.map((value) => ({ value, text: written(value) })),
      sums: reconcile.sums.map((name) => columnName(name.text)),
    },
    backfill: lowerBackfill(clausesOf(load, 'backfill')[0]),
    publish: targets.length > 0 ? targets : undefined,
  };
}

/** Absent where the load does not name one yet. */
export function strategyOf(load: LoadNode): Strategy | undefined {
  const [clause] = clausesOf(load, 'strategy');
  return clause?.by.length ? 'replace by' : clause?.strategy?.value;
}

/** There are no backslash escapes, and a real tab is hard to see, so it has two spellings of its own. */
export function delimiterOf(written: string): string {
  return written === '\\t' || written.toLowerCase() === 'tab' ? '\t' : written;
}

/** The zone's own spelling, whatever the letter case. */
export function timeZoneOf(written: string): string | undefined {
  return TIME_ZONES.find((zone) => zone.toLowerCase() === written.toLowerCase());
}

export function secondsIn(unit: Name): number | undefined {
  return SECONDS_BY_UNIT.get(intervalUnit(unit.text) ?? '');
}

export function periodOf(word: Name | undefined): (typeof PERIODS)[number] | undefined {
  return PERIODS.find((period) => period === word?.text.toLowerCase());
}

export function lowerTarget({ path, remote }: StatementOf<'publish'>, connections: Connection[]): Target | undefined {
  if (!remote) return path && { kind: 'file', path: path.value };
  return { kind: 'table', connection: connectionOf(remote, connections), table: remote.table.map(({ text }) => text) };
}

function lowerUpstream({ table, query, remote }: SourceNode, connections: Connection[]): Upstream | undefined {
  if (remote) {
    const relation = remote.query ? { query: remote.query.value } : { table: remote.table.map(({ text }) => text) };
    return { kind: 'database', connection: connectionOf(remote, connections), relation };
  }
  if (table) return { kind: 'table', table: table.text.toLowerCase() };
  return query && { kind: 'query', sql: query.value };
}

function lowerLink({ name, table, on }: StatementOf<'link'>): Link[] {
  if (!name || !table) return [];
  const pairs = on.flatMap(({ own, other }) =>
    other ? { own: columnName(own.text), other: columnName(other.text) } : [],
  );
  return [{ name: name.text.toLowerCase(), table: table.text.toLowerCase(), on: pairs }];
}

function lowerAge({ amount, unit }: Duration = {}): LoadPlan['limits']['age'] {
  const seconds = unit && secondsIn(unit);
  if (!amount || !unit || seconds === undefined) return undefined;
  return { seconds: amount.value * seconds, text: `${amount.value} ${unit.text.toLowerCase()}` };
}

function lowerLookback(lookback: Duration = {}): LoadPlan['lookback'] {
  const amount = lookback.amount?.value;
  return amount === undefined ? undefined : { amount, text: String(amount), ...lowerAge(lookback) };
}

function lowerBackfill(clause: StatementOf<'backfill'> | undefined): LoadPlan['backfill'] {
  return clause?.column && { column: columnName(clause.column.text), every: periodOf(clause.every) };
}

function valuesOf(texts: Literal<string>[]): string[] {
  return texts.map(({ value }) => value);
}

function lowerSource({ path, scope, options }: SourceNode): FileSource {
  const source: FileSource = {
    path: path?.value ?? '',
    scope: scope?.value,
    except: [],
    nulls: [],
    ragged: false,
    footer: 0,
  };
  return options.reduceRight((lowered, option) => ({ ...lowered, ...lowerOption(option) }), source);
}

function lowerOption(option: FileOption): Partial<FileSource> {
  switch (option.name) {
    case 'as':
      return { format: option.format };
    case 'header':
      return { header: option.line?.value };
    case 'footer':
      return { footer: option.lines?.value ?? 0 };
    case 'ragged':
      return { ragged: true };
    case 'null':
      return { nulls: valuesOf(option.texts) };
    case 'except':
      return { except: valuesOf(option.texts) };
    case 'delimiter':
      return { delimiter: option.text && delimiterOf(option.text.value) };
    case 'decimal':
      return { decimal: option.text?.value === ',' ? ',' : '.' };
    case 'timezone':
      return { timezone: option.text && timeZoneOf(option.text.value) };
    case 'encoding':
    case 'sheet':
    case 'at':
      return { [option.name]: option.text?.value };
  }
}

function lowerColumn({ name, type, options }: StatementOf<'column'>): DeclaredColumn[] {
  if (!name) return [];
  const texts = (wanted: string): string[] =>
    options.flatMap((option) => (option.name === wanted && 'texts' in option ? valuesOf(option.texts) : []));
  const presence = options.map((option) => option.name).find((word) => word === 'required' || word === 'optional');
  return [
    {
      name: columnName(name.text),
      type: columnType(type),
      presence,
      ...(options.some((option) => option.name === 'untracked') && { untracked: true }),
      formats: texts('format'),
      headers: texts('from'),
    },
  ];
}

function lowerStep(clause: StatementOf<'fix' | 'computed'>, text: string): Step[] {
  if (clause.kind === 'fix') {
    const { column, value, when } = clause;
    return column ? [{ kind: 'fix', column: columnName(column.text), value, when, text }] : [];
  }
  const { name, type, value } = clause;
  return name ? [{ kind: 'computed', column: columnName(name.text), type: columnType(type), value, text }] : [];
}
