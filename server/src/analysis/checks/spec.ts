import type { Name } from '../../syntax/expression';
import type { SpecTree } from '../../syntax/tree';
import { error, repeatsIn, warning, type Diagnostic } from '../diagnostic';
import { checkLocalPath } from './paths';

/** What concerns the spec as a whole: its warehouse, and the names of its loads. */
export function* checkSpec({ warehouses, reviewFolders, loads, problems }: SpecTree): Iterable<Diagnostic> {
  for (const { keyword, kind } of [...warehouses.slice(1), ...reviewFolders.slice(1)]) {
    yield error('repeated-clause', keyword, `A spec has one \`${kind}\`. Remove one of them.`);
  }
  for (const { path } of [...warehouses, ...reviewFolders]) if (path) yield* checkLocalPath(path);
  if (loads.length === 0 && problems.length === 0) {
    yield warning('no-loads', { start: 0, end: 0 }, 'This spec has no loads yet. Start one with `load name {`.');
  }

  const names = loads.flatMap(({ header }) => header.name ?? []);
  const taken = new Set(names.map(({ text }) => text.toLowerCase()));
  for (const name of repeatsIn(names, ({ text }) => text.toLowerCase())) {
    yield error(
      'duplicate-load',
      name,
      `There is already a load called \`${name.text}\`. Give each its own table name.`,
    );
  }
  for (const name of names) {
    yield* checkPlainName(name, 'load');
    const owner = /^(.+)_trapped$/.exec(name.text.toLowerCase())?.[1];
    if (owner !== undefined && taken.has(owner)) {
      yield error(
        'reserved-name',
        name,
        `\`${name.text}\` is the view of the rows that \`${owner}\` traps. Choose another name.`,
      );
    }
  }
}

/** Loads and rules are named on the command line, in file names and in lists, so their names are plain. */
export function* checkPlainName(name: Name, what: 'load' | 'rule' | 'link' | 'connection'): Iterable<Diagnostic> {
  if (!/^[\p{L}\p{M}\p{N}_]+$/u.test(name.text)) {
    yield error('invalid-name', name, `The name of a ${what} is made of letters, digits and \`_\`.`);
  }
}
