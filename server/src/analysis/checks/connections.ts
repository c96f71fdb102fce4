import { listOfWords } from '../../syntax/keywords';
import { hasPassword, schemeOf } from '../../syntax/secrets';
import { remoteOf, type Literal, type RemoteNode, type SpecTree, type StatementOf } from '../../syntax/tree';
import { isFileKind, isVariableName, lowerConnection, SCHEMES, variableFor } from '../connections';
import { error, repeatsIn, withFix, withNearest, type Diagnostic } from '../diagnostic';
import type { Connection } from '../plan';
import { checkPlainName } from './spec';

const VARIABLE = /^(?:\$(\w+)|\$\{(\w+)\})$/;
const FILE_ENDING = /^(csv|tsv|txt|json|jsonl|parquet|xlsx|gz)$/i;

/** The `connection` lines and the uses of their names. No message here repeats an address: it may hold a secret. */
export function* checkConnections({ connections, loads }: SpecTree): Iterable<Diagnostic> {
  const names = connections.flatMap(({ name }) => name ?? []);
  for (const name of names) yield* checkPlainName(name, 'connection');
  for (const name of repeatsIn(names, ({ text }) => text.toLowerCase())) {
    const message = `There is already a connection called \`${name.text}\`. Rename one of them.`;
    yield error('duplicate-connection', name, message);
  }
  for (const node of connections) {
    const connection = lowerConnection(node);
    if (node.variable) yield* checkVariable(node.variable, connection);
    if (node.address) yield* checkAddress(node.address, connection, node.product !== undefined);
    if (node.product) yield* checkOptions(node, connection);
  }
  const known = names.map(({ text }) => text.toLowerCase());
  for (const clause of loads.flatMap(({ clauses }) => clauses)) {
    const remote = clause.broken ? undefined : remoteOf(clause);
    if (remote && !known.includes(remote.connection.text.toLowerCase())) yield unknownConnection(remote, known);
  }
}

function unknownConnection(remote: RemoteNode, known: string[]): Diagnostic {
  const { connection, table } = remote;
  const unknown = error('unknown-connection', connection, `This spec has no connection \`${connection.text}\`.`);
  if (!FILE_ENDING.test(table.at(-1)?.text ?? '')) {
    const advice = `Add one above the loads, as in \`connection ${connection.text} postgres env 'DB_URL'\`.`;
    return withNearest(unknown, connection.text, known, advice);
  }
  const path = `'${[connection, ...table].map(({ text }) => text.replaceAll("'", "''")).join('.')}'`;
  const message = `${unknown.message} A path stands in single quotes: ${path}.`;
  return withFix(error(unknown.code, remote, message), path);
}

function* checkVariable(variable: Literal<string>, { name }: Connection): Iterable<Diagnostic> {
  if (isVariableName(variable.value)) return;
  const bare = VARIABLE.exec(variable.value)?.slice(1).find(Boolean);
  const written = `'${bare ?? variableFor(name)}'`;
  const advice = bare ? 'with no `$`.' : `as in \`env ${written}\`. ${whereTo('its value')}`;
  yield withFix(error('invalid-variable', variable, `\`env\` takes the name of a variable, ${advice}`), written);
}

function* checkAddress(address: Literal<string>, { name, kind }: Connection, hasKind: boolean): Iterable<Diagnostic> {
  const { value } = address;
  const scheme = schemeOf(value);
  const variable = VARIABLE.exec(value)?.slice(1).find(Boolean);
  const env = `env '${variable ?? variableFor(name)}'`;
  if (hasPassword(value)) {
    const message = `A spec is shared and kept, so it cannot hold a password. Write \`${env}\`. ${whereTo('the URL')}`;
    yield withFix(error('password-in-spec', address, message), env);
  } else if (!hasKind) {
    return;
  } else if (isFileKind(kind)) {
    if (value.trim() === '') yield error('empty-path', address, 'The path is empty.');
    if (scheme) yield error('invalid-address', address, `\`${kind}\` takes the path of a local file, and no URL.`);
  } else if (variable) {
    yield withFix(error('invalid-address', address, `A URL that is in a variable is written \`${env}\`.`), env);
  } else if (!SCHEMES[kind].includes(scheme ?? '')) {
    const starts = listOfWords(SCHEMES[kind].map((each) => `${each}://`));
    const message = `The URL of a \`${kind}\` connection starts with ${starts}. For a variable, write \`${env}\`.`;
    yield error('invalid-address', address, message);
  }
}

function* checkOptions({ options }: StatementOf<'connection'>, { kind }: Connection): Iterable<Diagnostic> {
  for (const option of repeatsIn(options, ({ name }) => name)) {
    yield error('repeated-option', option, `\`${option.name}\` is given twice. Remove one of them.`);
  }
  for (const option of options) {
    const value = option.text?.value;
    if (kind !== 'redshift') {
      const message = `\`${option.name}\` is for \`redshift\`, which takes its rows from S3. Remove it.`;
      yield withFix(error('invalid-option', option, message), '');
    } else if (option.name === 'stage' && value !== undefined && !/^s3:\/\/[\w.-]+(\/|$)/i.test(value)) {
      yield error('invalid-option', option, "`stage` takes a folder on S3, as in `stage 's3://bucket/loadspec'`.");
    } else if (option.name === 'role' && value !== undefined && !value.startsWith('arn:')) {
      const example = "role 'arn:aws:iam::123456789012:role/copy'";
      yield error('invalid-option', option, `\`role\` takes the ARN of an IAM role, as in \`${example}\`.`);
    }
  }
}

function whereTo(what: string): string {
  return `Set that variable to ${what}, in the environment or in a \`.env\` file beside the spec.`;
}
