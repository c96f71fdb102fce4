import { singleName } from '../analysis/checks/clauses';
import { lowerLoad, strategyOf } from '../analysis/lower';
import { QUALIFIERS, type Column, type LoadScope } from '../analysis/scope';
import { USUAL_TYPE_NAMES, usualNameOf } from '../analysis/types';
import type { SourceSchema } from '../protocol';
import { CURSOR_NAME, expectationAt, type Expectation } from '../syntax/cursor';
import type { Span } from '../syntax/expression';
import type { NameRole } from '../syntax/grammar/tolerant';
import {
  AGE_UNITS,
  CONNECTION_OPTIONS,
  FILE_OPTIONS,
  INTERVAL_UNITS,
  isOneOf,
  PERIODS,
  RESERVED_WORDS,
  TOP_LEVEL_WORDS,
  VALUE_OPTIONS,
} from '../syntax/keywords';
import { clausesOf, type SourceNode } from '../syntax/tree';
import type { Catalogs } from './catalogs';
import functionHelp from './function-help.json';
import { helpAsMarkdown, keywordHelp, placeIn } from './keyword-help';
import { LINK_FUNCTION_COMPLETIONS, linkCompletion, qualifierAt, readableTables, tablesFor, wantsLink } from './linked';
import { connectionsIn, remoteNamesFor } from './remote-completion';
import { valuesFor, withExamples } from './sample-completion';
import type { Samples } from './sampled';
import { strategySnippetsFor } from './strategy-snippets';

export interface Completion {
  kind: 'column' | 'table' | 'keyword' | 'type' | 'qualifier' | 'function' | 'value' | 'file' | 'folder' | 'snippet';
  label: string;
  /** Shown beside the label, as plain text. */
  detail?: string;
  /** Markdown. It never holds a user's text. */
  documentation?: string;
  /** With `$1` stops. Without one, the label is inserted. */
  snippet?: string;
  /** Inserted as it is, where the label is not. It may hold a user's text. */
  insert?: string;
}

/** The best come first. `replace` is the word that they take the place of. */
export interface Completions {
  replace: Span;
  items: Completion[];
}

/** The grammar takes them, but a list is easier to choose from without second spellings. */
const UNOFFERED = ['isnull', 'notnull', 'similar', 'postgresql', 'mariadb'];

const NAME_ROLES: NameRole[] = ['value', 'column', 'source column', 'table', 'linked column'];
const UNITS: Partial<Record<NameRole, readonly string[]>> = {
  unit: INTERVAL_UNITS,
  duration: AGE_UNITS,
  period: PERIODS,
};

const FUNCTIONS = Object.entries(functionHelp).map(([label, [parameters, documentation]]): Completion => ({
  kind: 'function',
  label,
  detail: `(${parameters ?? ''})`,
  documentation,
  snippet: parameters ? `${label}($1)` : `${label}()`,
}));

export function complete(
  text: string,
  offset: number,
  schemas?: ReadonlyMap<string, SourceSchema>,
  samples?: Samples,
  catalogs?: Catalogs,
): Completions {
  const expected = expectationAt(text, offset);
  if (!expected) return { replace: { start: offset, end: offset }, items: [] };
  const { word, role } = expected;
  const scope = scopeAt(text, expected, schemas);
  const hasBracket = text[word.end] === '(';
  const names = scope ? namesFor(expected, scope) : [];
  const items = [
    ...(scope ? [...valuesFor(expected, scope, samples), ...withExamples(names, expected, scope, samples)] : []),
    ...remoteNamesFor(text, expected, catalogs),
    ...keywordsFor(text, expected),
    ...strategySnippetsFor(expected),
  ];
  if (role === 'type') items.unshift(...USUAL_TYPE_NAMES.map(typeCompletion));
  items.unshift(...((role && UNITS[role]) ?? []).map((label): Completion => ({ kind: 'keyword', label })));
  if (role !== 'value') return { replace: word, items };

  // Groups are worked out from stored rows, which hold the load's own columns and nothing else.
  const isGroup = expected.statement.kind === 'strategy' || expected.statement.kind === 'reconcile';
  const links = isGroup ? [] : (scope?.plan.links ?? []);
  if (wantsLink(expected)) return { replace: word, items: links.map((link) => linkCompletion(link, '')) };
  items.push(
    ...links.map((link) => linkCompletion(link, '.')),
    ...(isGroup ? [] : QUALIFIERS.map(qualifierCompletion)),
  );
  const functions = links.length > 0 ? [...LINK_FUNCTION_COMPLETIONS, ...FUNCTIONS] : FUNCTIONS;
  items.push(...functions.map((item) => (hasBracket ? { ...item, snippet: undefined } : item)));
  return { replace: word, items };
}

/** The load at the cursor, without the clause that is being written. Only a name has a use for it. */
export function scopeAt(
  original: string,
  expected: Expectation,
  schemas?: ReadonlyMap<string, SourceSchema>,
): LoadScope | undefined {
  const { load, role, statement, text } = expected;
  if (!load || !role || !NAME_ROLES.includes(role)) return undefined;
  const plan = lowerLoad({ ...load, clauses: load.clauses.filter((clause) => clause !== statement) }, text);
  return tablesFor(original, expected, schemas).scopeOf({ node: load, plan });
}

function namesFor(expected: Expectation, scope: LoadScope): Completion[] {
  const { role, statement } = expected;
  const columnsOf = (table: string | undefined): Completion[] =>
    (scope.tables.find(table?.toLowerCase() ?? '')?.columns ?? []).map(({ name, type }) =>
      columnCompletion({ kind: 'source', name, type }),
    );
  if (role === 'table') {
    if ('source' in statement && statement.source.scope) return [];
    return readableTables(scope).map((label) => ({
      kind: 'qualifier',
      label,
      detail: 'table',
      snippet: quoted(label),
    }));
  }
  if (statement.kind === 'link') {
    const linked = columnsOf(statement.table?.text);
    if (role === 'linked column') return linked;
    // A name that both sides have is a whole pair, so those come first.
    const own = columnsFor(expected, scope);
    const shared = linked.filter(({ label }) => !scope.sourceNames || own.some((item) => item.label === label));
    return [...shared, ...own.filter(({ label }) => !shared.some((item) => item.label === label))];
  }
  const qualifier = qualifierAt(expected);
  if (qualifier && !QUALIFIERS.includes(qualifier.text.toLowerCase())) return columnsOf(scope.link(qualifier)?.table);
  return columnsFor(expected, scope);
}

function columnsFor({ role, statement }: Expectation, scope: LoadScope): Completion[] {
  const { plan } = scope;
  const isStep = statement.kind === 'fix' || statement.kind === 'computed';
  const fits = (column: Column): boolean => {
    switch (column.kind) {
      case 'source':
        return statement.kind !== 'column' || !plan.columns.some(({ name }) => name === column.name);
      case 'computed':
        return role !== 'source column' && (!isStep || column.from <= statement.start);
      case 'file':
        return !plan.upstream && (role === 'value' || statement.kind === 'key' || statement.kind === 'date');
      case 'ignored':
        return false;
    }
  };
  const columns = scope.columns.filter(fits);
  return [...columns.filter(({ kind }) => kind !== 'file'), ...columns.filter(({ kind }) => kind === 'file')].map(
    (column) => columnCompletion(column, scope.schema.columns?.find(({ name }) => name === column.name)?.type),
  );
}

function columnCompletion(column: Column, typeInSource?: string): Completion {
  const { name, kind, type } = column;
  const header = kind === 'source' && column.header !== name ? column.header : undefined;
  const origin = { source: header ?? 'column', computed: 'computed', file: "of the row's file", ignored: '' }[kind];
  return {
    kind: 'column',
    label: name,
    detail: type ? usualNameOf(type) : (typeInSource ?? origin),
    snippet: quoted(name),
  };
}

/** Nothing where the name can stand bare. */
export function quoted(name: string): string | undefined {
  return RESERVED_WORDS.has(name) || !/^[\p{L}_]/u.test(name) ? `"${name}"` : undefined;
}

function keywordsFor(text: string, expected: Expectation): Completion[] {
  const { keywords, statement, startsLine, endsLine } = expected;
  const place = placeIn(statement, startsLine);
  return keywords
    .filter((keyword) => !('source' in statement) || fitsSource(keyword, statement.source, text))
    .filter((keyword) => fitsClause(keyword, expected))
    .filter((keyword) => !UNOFFERED.includes(keyword) && (place !== 'start' || mayStartLine(keyword, expected)))
    .map((label) => {
      const help = keywordHelp(label, place);
      const documentation = help && helpAsMarkdown(help);
      // Where the line goes on, the rest of the clause is already written.
      return { kind: 'keyword', label, documentation, snippet: endsLine ? help?.snippet : undefined };
    });
}

/** The grammar takes file options after any source, so that a check can say why they do not belong. */
function fitsSource(keyword: string, { scope, path, table }: SourceNode, text: string): boolean {
  const first = table?.text.toLowerCase();
  const isConnection = first !== undefined && connectionsIn(text).some(({ name }) => name === first);
  if (isOneOf(FILE_OPTIONS, keyword)) return path !== undefined || (isOneOf(VALUE_OPTIONS, keyword) && !isConnection);
  return !scope && (isConnection || (first ?? CURSOR_NAME) === CURSOR_NAME);
}

function fitsClause(keyword: string, { statement, load }: Expectation): boolean {
  if (keyword === 'lookback') return !!load && clausesOf(load, 'from').some(({ source }) => source.remote);
  if (statement.kind !== 'connection' || !isOneOf(CONNECTION_OPTIONS, keyword)) return true;
  return statement.product?.value === 'redshift' && !statement.options.some(({ name }) => name === keyword);
}

function mayStartLine(keyword: string, { load }: Expectation): boolean {
  if (isOneOf(TOP_LEVEL_WORDS, keyword) || !load) return isOneOf(TOP_LEVEL_WORDS, keyword) && !load;
  if ((keyword === 'delete' || keyword === 'keys') && (strategyOf(load) ?? 'upsert') !== 'upsert') return false;
  if (keyword === 'keep' && !['upsert', 'mirror'].includes(strategyOf(load) ?? 'upsert')) return false;
  return keyword === 'limit' || !load.clauses.some((clause) => singleName(clause)?.split(' ')[0] === keyword);
}

function typeCompletion(label: string): Completion {
  return { kind: 'type', label, snippet: label === 'decimal' ? 'decimal(${1:12}, ${2:2})' : undefined };
}

function qualifierCompletion(qualifier: string): Completion {
  const detail = qualifier === 'raw' ? "a column's text as it came" : "a column's value before any fix";
  return { kind: 'qualifier', label: `${qualifier}.`, detail };
}
