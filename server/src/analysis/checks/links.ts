import type { Name } from '../../syntax/expression';
import { clausesOf } from '../../syntax/tree';
import { error, repeatsIn, warning, withNearest, type Diagnostic } from '../diagnostic';
import { matchName } from '../names';
import { listing } from '../nearest';
import { QUALIFIERS, type LoadScope, type Table } from '../scope';
import { checkPlainName } from './spec';

/** The `link` clauses: their names, and the other table's side of `on`. */
export function* checkLinks(load: LoadScope): Iterable<Diagnostic> {
  const links = clausesOf(load.node, 'link');
  const names = links.flatMap(({ name }) => name ?? []);
  for (const name of repeatsIn(names, ({ text }) => text.toLowerCase())) {
    yield error('duplicate-link', name, `There is already a link called \`${name.text}\`. Rename one of them.`);
  }
  for (const name of names) {
    yield* checkPlainName(name, 'link');
    if (QUALIFIERS.includes(name.text.toLowerCase())) {
      const message = `\`${name.text}.\` reads the row's own columns. Choose another name for the link.`;
      yield error('reserved-name', name, message);
    }
  }
  for (const { table: name, on } of links.filter(({ broken }) => !broken)) {
    const table = name && load.tables.find(name.text.toLowerCase());
    for (const { own, other } of on) {
      const advice = own === other ? `If it has another name there, write \`on ${own.text} = …\`. ` : '';
      if (table && other) yield* checkLinkedColumn(table, other, advice);
    }
  }
}

export function* checkLinkedColumn(table: Table, name: Name, advice = ''): Iterable<Diagnostic> {
  const names = table.columns.map((column) => column.name);
  if (!table.complete || matchName(name.text, names) !== undefined) return;
  const message = `\`${table.name}\` has no column \`${name.text}\`${table.open ? ' so far' : ''}.`;
  const report = table.open || table.fetched ? warning : error;
  yield withNearest(report('unknown-linked-column', name, message), name.text, names, advice + listing(names));
}

export function unknownLink({ plan: { links } }: LoadScope, name: Name): Diagnostic {
  const toTable = links.find(({ table }) => table === name.text.toLowerCase());
  const unknown = error('unknown-link', name, `This load has no link \`${name.text}\`.`);
  if (toTable) {
    const message = `${unknown.message} The link to that table is \`${toTable.name}\`.`;
    return { ...unknown, message, slip: { typed: name.text, meant: toTable.name } };
  }
  const names = links.map((link) => link.name);
  return withNearest(unknown, name.text, names, `Add one, as in \`link ${name.text} to TABLE on COLUMN\`.`);
}
