import type { Span } from '../../syntax/expression';
import { schemeOf } from '../../syntax/secrets';
import { clausesOf, type StatementOf } from '../../syntax/tree';
import type { LoweredSpec } from '../compile';
import { error, repeatsIn, type Diagnostic } from '../diagnostic';
import { lowerTarget } from '../lower';
import { isPattern, mayMatch, plainPath } from '../paths';
import type { FileSource, LoadPlan, SpecPlan, Target, Upstream } from '../plan';

type TableTarget = Extract<Target, { kind: 'table' }>;

/** The `publish` clauses. It goes by the text: two spellings of one place, as by a variable, are met by the run. */
export function* checkTargets({ loads, plan }: LoweredSpec): Iterable<Diagnostic> {
  const published = loads
    .flatMap(({ node }) => clausesOf(node, 'publish'))
    .flatMap((clause) => {
      const target = clause.broken ? undefined : lowerTarget(clause, plan.connections);
      return target ? { at: placeOf(clause), target } : [];
    });
  for (const { at, target } of published) {
    const problem = target.kind === 'file' ? problemOfFile(target.path, plan) : problemOfTable(target);
    const reader = plan.loads.find((load) => reads(load, target));
    if (problem) yield error('invalid-target', at, problem);
    else if (reader) {
      const message = `The load \`${reader.name}\` reads this ${target.kind}, and publishing would write over its source.`;
      yield error('target-is-source', at, `${message} Publish elsewhere. To read a load's rows, write \`from LOAD\`.`);
    }
  }
  for (const { at, target } of repeatsIn(published, (each) => identityOf(each.target))) {
    const message = `This ${target.kind} is published to already, and can follow only one load. Name another.`;
    yield error('duplicate-target', at, message);
  }
}

function placeOf(clause: StatementOf<'publish'>): Span {
  return clause.path ?? clause.remote ?? clause;
}

function problemOfFile(path: string, { warehouse }: SpecPlan): string | undefined {
  if (schemeOf(path)) return "A load is published to a local file, or to a connection's table, and not to a URL.";
  if (isPattern(path)) return 'A load is published to one file, so its path cannot hold `*`, `?` or `{…}`.';
  if (warehouse !== undefined && plainPath(warehouse) === plainPath(path))
    return 'This file is the warehouse. Name another.';
  if (/\.(parquet|csv|xlsx)$/i.test(path)) return undefined;
  return "A published file's name ends in `.parquet`, `.csv` or `.xlsx`, which tells its format.";
}

function problemOfTable({ connection: { name, kind, stage } }: TableTarget): string | undefined {
  if (kind === 'postgres' || (kind === 'redshift' && stage !== undefined)) return undefined;
  return kind === 'redshift'
    ? `Redshift takes rows only from S3. Give the connection \`${name}\` a folder there, as in \`stage 's3://bucket/loadspec'\`.`
    : `Tables are published to \`postgres\` and \`redshift\`, and \`${name}\` is \`${kind}\`. Use another connection, or a file.`;
}

function reads({ source, upstream, keysFrom, keysUpstream }: LoadPlan, target: Target): boolean {
  if (target.kind === 'file') {
    const name = target.path.replace(/.*[/\\]/s, '');
    const finds = (files: FileSource | undefined): boolean =>
      !!files && mayMatch(files.path, target.path) && !files.except.some((pattern) => mayMatch(pattern, name));
    return finds(source) || finds(keysFrom);
  }
  const isIt = (read: Upstream | undefined): boolean =>
    read?.kind === 'database' &&
    'table' in read.relation &&
    identityOf({ kind: 'table', connection: read.connection, table: read.relation.table }) === identityOf(target);
  return isIt(upstream) || isIt(keysUpstream);
}

/** Two connections with one address are one database, and a table with no schema is most likely in `public`. */
function identityOf(target: Target): string {
  if (target.kind === 'file') return plainPath(target.path);
  const name = ['public', ...target.table].slice(-2).map((part) => part.toLowerCase());
  return JSON.stringify([target.connection.address, name]);
}
