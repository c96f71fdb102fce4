import { clausesOf, type Literal } from '../../syntax/tree';
import { error, warning, type Diagnostic } from '../diagnostic';
import { isOnS3, withoutVariable } from '../paths';
import type { LoadScope } from '../scope';

const DATE_CODES = ['%Y', '%y', '%m', '%d', '%H', '%M', '%S', '%b', '%B', '%j'];

export function* checkPaths({ node, schema }: LoadScope): Iterable<Diagnostic> {
  for (const [index, { source }] of [...clausesOf(node, 'from'), ...clausesOf(node, 'keys from')].entries()) {
    if (!source.path) continue;
    const problems = isOnS3(source.path.value) ? [] : [...checkLocalPath(source.path)];
    const dateProblem = problemOfDates(withoutVariable(source.path.value));
    if (dateProblem) problems.push(error('invalid-path-date', source.path, dateProblem));
    if (index === 0 && schema.problem && problems.length === 0)
      yield warning('unreadable-source', source.path, schema.problem);
    yield* problems;
  }
}

export function* checkLocalPath(path: Literal<string>): Iterable<Diagnostic> {
  const scheme = /^[a-z][a-z0-9+.-]+:\/\//i.exec(path.value)?.[0];
  if (scheme)
    yield error('unsupported-path', path, `Paths that start with \`${scheme}\` are not supported. Use a local path.`);
  if (path.value.trim() === '') yield error('empty-path', path, 'The path is empty.');
}

function problemOfDates(path: string): string | undefined {
  const example = 'as in `{%Y-%m-%d}`';
  if (/[{}]/.test(path.replace(/\{[^{}]*\}/g, '')))
    return `A date in a path stands between \`{\` and \`}\`, ${example}.`;
  for (const [date] of path.matchAll(/\{[^{}]*\}/g)) {
    const codes = date.slice(1, -1).match(/%.?/gsu) ?? [];
    const unknown = codes.find((code) => !DATE_CODES.includes(code));
    if (unknown) return `A date in a path cannot hold \`${unknown}\`. It can hold ${DATE_CODES.join(' ')}.`;
    if (codes.length === 0) return `\`${date}\` is no date. In a path, braces hold the format of a date, ${example}.`;
  }
  return undefined;
}
