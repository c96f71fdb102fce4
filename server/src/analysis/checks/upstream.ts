import type { Name, Span } from '../../syntax/expression';
import { isOneOf, VALUE_OPTIONS } from '../../syntax/keywords';
import { clausesOf } from '../../syntax/tree';
import { error, warning, withFix, withNearest, type Diagnostic } from '../diagnostic';
import { columnName } from '../names';
import { tablesReadBy } from '../order';
import type { Upstream } from '../plan';
import type { LoadScope } from '../scope';

/** Sources that are no files, and the names of the tables that a load reads. */
export function* checkUpstream(load: LoadScope): Iterable<Diagnostic> {
  for (const { source, broken } of clausesOf(load.node, 'from', 'keys from')) {
    const { table, remote, scope, options } = source;
    const query = source.query ?? remote?.query;
    if (broken || !(table ?? query ?? remote)) continue;
    if (table && /^$|[./\\*]/.test(table.text)) {
      yield error('invalid-name', table, 'A path stands in single quotes: double quotes are for names.');
      continue;
    }
    if (query?.value.trim() === '') yield error('empty-query', query, 'The query is empty.');
    const refusal = `is for files, and this reads a ${remote ? 'database' : table ? 'table' : 'query'}. Remove it.`;
    if (scope) yield withFix(error('misplaced-scope', scope, `\`${scope.value}\` ${refusal}`), '');
    for (const option of options.filter(({ name }) => !isOneOf(VALUE_OPTIONS, name)))
      yield withFix(error('not-a-file', option, `\`${option.name}\` ${refusal}`), '');
  }
  for (const { name, certain, at } of tablesReadBy(load.node)) if (certain) yield* checkTableName(load, name, at);
}

/** A use of `file_name` or `file_date` that no known column of the source answers. */
export function* checkFileColumn(
  { plan: { upstream }, sourceNames, schema }: LoadScope,
  name: Name,
): Iterable<Diagnostic> {
  if (!upstream) return;
  const column = columnName(name.text);
  const sql = queryOf(upstream)?.toLowerCase();
  if (sql?.includes(column)) return;
  const advice =
    upstream.kind === 'database'
      ? ''
      : ` Store it in the load that reads the files, as in \`column origin = ${column}\`.`;
  const message = `This load reads a ${upstream.kind}, so its rows have no \`${column}\`.${advice}`;
  // A column of that name may hide behind a star, or in a table whose columns are not known.
  const isSure = sql === undefined ? sourceNames !== undefined && !schema.fetched : !/\*(?!\))|^\s*from\b/.test(sql);
  yield isSure
    ? error('not-a-file', name, message)
    : warning('not-a-file', name, `${message} If the ${upstream.kind} has such a column, declare it with \`column\`.`);
}

function queryOf(upstream: Upstream): string | undefined {
  if (upstream.kind === 'database') return 'query' in upstream.relation ? upstream.relation.query : undefined;
  return upstream.kind === 'query' ? upstream.sql : undefined;
}

/** Any table of the warehouse may be read, so a name is doubted only where it is close to one of the spec's. */
function* checkTableName({ tables, plan }: LoadScope, name: string, at: Span): Iterable<Diagnostic> {
  const [, stem = '', suffix] = /^(.+)_(history|trapped)$/.exec(name) ?? [];
  const owner = tables.loadCalled(stem)?.plan;
  if (tables.loadCalled(name) ?? (owner && (suffix === 'trapped' || owner.keepsHistory))) return;
  const others = tables.names.filter((other) => other !== plan.name);
  const unknown = warning('unknown-table', at, `No load of this spec fills \`${name}\`.`);
  const doubted = withNearest(unknown, name, others);
  if (owner) yield { ...unknown, message: `${unknown.message} Add \`keep history\` to \`${stem}\`.` };
  else if (doubted.slip) yield doubted;
}
