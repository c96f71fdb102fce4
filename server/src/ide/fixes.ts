import { looseName } from '../analysis/names';
import { nearestName } from '../analysis/nearest';
import type { LoadScope } from '../analysis/scope';
import type { LoadSample } from '../sample-protocol';
import { doubleQuoted } from '../syntax/spelling';
import { clausesOf, type StatementOf } from '../syntax/tree';
import { declaring, type Edit, insertion, linesAfter, written } from './clause-edits';
import { type Knowledge, loadAt, mentionAt } from './mentions';
import type { SampleDiagnostic } from './sample-checks';

const MOST_CHOICES = 3;

export interface Fix {
  title: string;
  edit: Edit;
  isPreferred?: boolean;
}

interface Case {
  diagnostic: SampleDiagnostic;
  text: string;
  scope: LoadScope;
  sample?: LoadSample;
}

const FIXES_BY_CODE: Partial<Record<string, (found: Case) => Fix[]>> = {
  'scope-needed': addScope,
  'key-needed': addKey,
  'date-needed': addKey,
  'key-not-unique': keepOneDuplicate,
  'unknown-column': addHeader,
  'unreadable-source': (found) => addOption(found, found.scope.schema.options),
  'sample-failed': (found) => addOption(found, found.sample?.options),
  'ambiguous-number': (found) => addOption(found, ["decimal '.'", "decimal ','"]),
  'ambiguous-date': addFormat,
};

export function fixesFor(knowledge: Knowledge, diagnostic: SampleDiagnostic): Fix[] {
  const { text } = knowledge.spec;
  const scope = loadAt(knowledge, diagnostic.start);
  const sample = scope && knowledge.samples.get(scope.plan.name)?.sample;
  const own = scope && FIXES_BY_CODE[diagnostic.code]?.({ diagnostic, text, scope, sample });
  return [...mendSlip(text, diagnostic), ...replaceMarked(text, diagnostic), ...(own ?? [])];
}

function mendSlip(text: string, { slip, start, end, code }: SampleDiagnostic): Fix[] {
  if (!slip) return [];
  const title = `Change to \`${slip.meant}\``;
  if (code.endsWith('-column')) return [{ title, edit: { start, end, text: written(slip.meant) }, isPreferred: true }];
  // The underline may take in more than the name: a type's brackets, or an option's keyword.
  const at = start + text.slice(start, end).toLowerCase().lastIndexOf(slip.typed.toLowerCase());
  if (at < start) return [];
  return [{ title, edit: { start: at, end: at + slip.typed.length, text: slip.meant }, isPreferred: true }];
}

function replaceMarked(text: string, { replacement, start, end }: SampleDiagnostic): Fix[] {
  if (replacement === undefined) return [];
  if (replacement) return [{ title: `Change to \`${replacement}\``, edit: { start, end, text: replacement } }];
  const word = /^\w+/.exec(text.slice(start, end))?.[0] ?? '';
  return [{ title: `Remove \`${word}\``, edit: { start: text.slice(0, start).trimEnd().length, end, text: '' } }];
}

function addScope({ diagnostic: { start } }: Case): Fix[] {
  return [
    { title: 'Add `each`: every file is complete', edit: insertion(start, 'each ') },
    { title: 'Add `all`: the files together are one', edit: insertion(start, 'all ') },
  ];
}

/** Offers the columns that come nearest to telling the sampled rows apart. */
function addKey({ text, scope, sample }: Case): Fix[] {
  const [strategy] = clausesOf(scope.node, 'strategy');
  const ranked = sample?.columns
    .filter(({ empty, distinct }) => empty === 0 && distinct * 2 > sample.rows)
    .sort((a, b) => b.distinct - a.distinct)
    .map(({ name }) => name);
  const names = ranked?.length ? ranked : (scope.sourceNames ?? []);
  if (!strategy) return [];
  const { primaryKey = [] } = scope.schema;
  if (primaryKey.length > 0) return [addLine(text, strategy, `key ${primaryKey.map(written).join(', ')}`)];
  return names.slice(0, MOST_CHOICES).map((name) => addLine(text, strategy, `key ${written(name)}`));
}

function keepOneDuplicate({ text, scope }: Case): Fix[] {
  const [key] = clausesOf(scope.node, 'key');
  return key ? ['last', 'first'].map((which) => addLine(text, key, `duplicates keep ${which}`)) : [];
}

function addLine(text: string, above: StatementOf<'strategy' | 'key'>, line: string): Fix {
  return { title: `Add \`${line}\``, edit: linesAfter(text, above, [line]) };
}

/** A column that the source lacks may have come under a header that the load does not declare. */
function addHeader({ diagnostic, text, scope }: Case): Fix[] {
  const mention = mentionAt(scope, diagnostic.start);
  if (!mention || scope.plan.upstream) return [];
  const name = scope.identify(mention.name.text);
  const free = scope.columns.flatMap((column) => (column.kind === 'source' && column.header ? column.header : []));
  const isAkin = (header: string): boolean =>
    looseName(header).includes(looseName(name)) ||
    looseName(name).includes(looseName(header)) ||
    nearestName(looseName(name), [looseName(header)]) !== undefined;
  const declaration = declarationOf(scope, name);
  const akin = free.filter(isAkin);
  return (akin.length > 0 ? akin : free).slice(0, MOST_CHOICES).map((header) => {
    const quoted = doubleQuoted(header);
    const known = declaration?.options.find((option) => option.name === 'from');
    const edit = declaration
      ? insertion((known ?? declaration).end, known ? `, ${quoted}` : ` from ${quoted}`)
      : declaring(text, scope.node, [`${written(name)} from ${quoted}`]);
    return { title: `Read \`${name}\` from ${quoted}`, edit };
  });
}

/** An option takes the place of one with its name. */
function addOption({ scope }: Case, options: string[] = []): Fix[] {
  const [from] = clausesOf(scope.node, 'from');
  if (!from?.source.path) return [];
  return options.map((option) => {
    const known = from.source.options.find(({ name }) => option.startsWith(`${name} `));
    const edit = known ? { start: known.start, end: known.end, text: option } : insertion(from.end, ` ${option}`);
    return { title: `${known ? 'Change to' : 'Add'} \`${option}\``, edit };
  });
}

function addFormat({ diagnostic: { column }, text, scope }: Case): Fix[] {
  const value = column?.ambiguous?.text;
  if (!column || !value) return [];
  const between = value.includes('/') ? '/' : '-';
  const clock = ['', ' %H:%M', ' %H:%M:%S'][value.split(':').length - 1] ?? '';
  const declaration = declarationOf(scope, column.name);
  return Object.entries({ 'Day first': ['%d', '%m'], 'Month first': ['%m', '%d'] }).map(([order, codes]) => {
    const format = `format '${[...codes, '%Y'].join(between)}${clock}'`;
    const edit = declaration
      ? insertion(declaration.end, ` ${format}`)
      : declaring(text, scope.node, [`${written(column.name)} ${clock ? 'timestamp' : 'date'} ${format}`]);
    return { title: `${order}: add \`${format}\``, edit };
  });
}

function declarationOf({ node }: LoadScope, name: string): StatementOf<'column'> | undefined {
  return clausesOf(node, 'column').find((clause) => clause.name && looseName(clause.name.text) === looseName(name));
}
