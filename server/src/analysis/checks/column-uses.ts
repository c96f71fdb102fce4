import type { Name, Reference } from '../../syntax/expression';
import { clausesOf, expressionsOf, targetsOf, type Clause } from '../../syntax/tree';
import { error, warning, withNearest, type Diagnostic } from '../diagnostic';
import { columnsIn } from '../links';
import { listing, nearestName } from '../nearest';
import { isDated } from '../paths';
import { QUALIFIERS, type LoadScope } from '../scope';
import { unknownLink } from './links';
import { checkFileColumn } from './upstream';

export const IF_NEW = 'If it is new, Test Connection fetches the tables again.';

/** Every place that names a column: it must exist, not be ignored, and be computed by then. */
export function* checkColumnUses(load: LoadScope): Iterable<Diagnostic> {
  for (const clause of load.node.clauses) {
    if (clause.kind === 'link' && clause.broken) continue;
    for (const name of targetsOf(clause)) yield* checkUse(load, clause, name);
    const fixed = clause.kind === 'fix' ? clause.column : undefined;
    if (fixed && load.find(fixed.text)?.kind === 'file' && readsKnownFiles(load)) {
      const advice = `Store it first, as in \`column origin = ${fixed.text}\`, and fix that.`;
      yield error('not-a-source-column', fixed, `\`${fixed.text}\` is no column of the source. ${advice}`);
    }
    for (const reference of expressionsOf(clause).flatMap(columnsIn)) yield* checkReference(load, clause, reference);
  }
}

export function unknownColumn(load: LoadScope, name: Name, candidates: string[], fallback: string): Diagnostic {
  if (load.schema.open) {
    const message = `No row read so far has a field \`${name.text}\`, so it would be empty.`;
    return withNearest(warning('unknown-column', name, message), name.text, candidates);
  }
  const message = `${load.upstream ? `\`${load.upstream.name}\`` : 'The source'} has no column \`${name.text}\`.`;
  if (load.schema.fetched)
    return withNearest(warning('unknown-column', name, message), name.text, candidates, `${fallback} ${IF_NEW}`.trim());
  return withNearest(error('unknown-column', name, message), name.text, candidates, fallback);
}

function* checkReference(load: LoadScope, clause: Clause, { qualifier, name }: Reference): Iterable<Diagnostic> {
  if (qualifier && load.link(qualifier)) return;
  const column = load.find(name.text);
  if (qualifier && !QUALIFIERS.includes(qualifier.text.toLowerCase())) {
    // A link that is half written has an error of its own.
    if (!clausesOf(load.node, 'link').some(({ broken }) => broken)) yield unknownQualifier(load, qualifier, name);
  } else if (!qualifier && !column && load.sourceNames && load.link(name)) {
    const advice = `Write \`${name.text}.\` before one of its columns, or \`exists(${name.text})\`.`;
    yield error('link-as-value', name, `\`${name.text}\` is a link, and has no value of its own. ${advice}`);
  } else if (qualifier && (column?.kind === 'computed' || (column?.kind === 'file' && readsKnownFiles(load)))) {
    const message = `\`${name.text}\` does not come from the source's rows. Write it without \`${qualifier.text}.\`.`;
    yield error('not-a-source-column', name, message);
  } else {
    yield* checkUse(load, clause, name);
  }
}

function unknownQualifier(load: LoadScope, qualifier: Name, name: Name): Diagnostic {
  const isColumn = load.find(qualifier.text) !== undefined;
  if (!isColumn && nearestName(qualifier.text, QUALIFIERS) === undefined) return unknownLink(load, qualifier);
  const fallback = `For a field of a JSON column, write \`${qualifier.text} ->> '${name.text}'\`.`;
  const candidates = [...load.plan.links.map((link) => link.name), ...QUALIFIERS];
  const message = `Only a link, \`source\` and \`raw\` can stand before a column's name.`;
  return withNearest(error('unknown-qualifier', qualifier, message), qualifier.text, candidates, fallback);
}

function readsKnownFiles({ plan, sourceNames }: LoadScope): boolean {
  return sourceNames !== undefined && !plan.upstream;
}

function* checkUse(load: LoadScope, clause: Clause, name: Name): Iterable<Diagnostic> {
  const column = load.find(name.text);
  if (!column && load.sourceNames) {
    const usable = load.columns.filter(({ kind }) => kind !== 'ignored');
    const shown = usable.filter(({ kind }) => kind === 'source').map((each) => each.name);
    yield unknownColumn(
      load,
      name,
      usable.map((each) => each.name),
      listing(shown),
    );
  }
  if (
    column?.kind === 'file' &&
    column.name === 'file_date' &&
    readsKnownFiles(load) &&
    !isDated(load.plan.source.path)
  ) {
    yield warning(
      'no-file-date',
      name,
      '`file_date` is empty unless the path has a date, as in `claims_{%Y-%m-%d}.csv`.',
    );
  }
  if (column?.kind === 'file') yield* checkFileColumn(load, name);
  if (column?.kind === 'ignored') {
    yield error(
      'ignored-column',
      name,
      `\`${name.text}\` is ignored, so nothing can use it. Take it out of \`ignore\`.`,
    );
  }
  if (
    column?.kind === 'computed' &&
    (clause.kind === 'fix' || clause.kind === 'computed') &&
    clause.start < column.from
  ) {
    const message =
      clause.end === column.from
        ? `\`${name.text}\` cannot be computed from itself. To change a source column, write \`fix ${column.name} = …\`.`
        : `\`${name.text}\` is computed further down, and steps run from top to bottom. Move its \`column\` above this line.`;
    yield error('used-before-computed', name, message);
  }
}
