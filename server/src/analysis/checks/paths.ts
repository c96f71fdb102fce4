import { SPEC_LIMITS } from '../../limits';
import { schemeOf } from '../../syntax/secrets';
import { clausesOf, type Literal } from '../../syntax/tree';
import { number } from '../../words';
import { error, warning, type Diagnostic } from '../diagnostic';
import { withoutVariable } from '../paths';
import type { LoadScope } from '../scope';

const DATE_CODES = ['%Y', '%y', '%m', '%d', '%H', '%M', '%S', '%b', '%B', '%j'];

export function* checkPaths({ node, schema }: LoadScope): Iterable<Diagnostic> {
  for (const [index, { source }] of [...clausesOf(node, 'from'), ...clausesOf(node, 'keys from')].entries()) {
    if (!source.path) continue;
    const problems = [...checkSourcePath(source.path)];
    if (source.path.value.length > SPEC_LIMITS.path) {
      const message = `This path is longer than the limit of ${number(SPEC_LIMITS.path)} characters.`;
      problems.push(error('unsupported-path', source.path, message));
    }
    const dateProblem = problemOfDates(withoutVariable(source.path.value));
    if (dateProblem) problems.push(error('invalid-path-date', source.path, dateProblem));
    if (index === 0 && schema.problem && problems.length === 0)
      yield warning('unreadable-source', source.path, schema.problem);
    yield* problems;
  }
}

function* checkSourcePath(path: Literal<string>): Iterable<Diagnostic> {
  if (schemeOf(path.value) !== 's3') {
    yield* checkLocalPath(path, 'Use a local path or `s3://`, or a `connection` for a database.');
  } else if (!/^s3:\/\/[\w.-]+\/./is.test(path.value)) {
    const advice = 'An endpoint and keys go in the environment, or in a `.env` file beside the spec.';
    const message = `A path on S3 is the plain name of a bucket, then a key or a pattern, as in \`s3://bucket/claims/*.csv\`. ${advice}`;
    yield error('unsupported-path', path, message);
  }
}

export function* checkLocalPath(path: Literal<string>, advice = 'Use a local path.'): Iterable<Diagnostic> {
  const scheme = schemeOf(path.value);
  if (scheme)
    yield error('unsupported-path', path, `Paths that start with \`${scheme}://\` are not supported here. ${advice}`);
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
