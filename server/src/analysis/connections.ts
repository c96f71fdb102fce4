import type { RemoteNode, StatementOf } from '../syntax/tree';
import type { Connection } from './plan';

const OTHER_SPELLINGS = { postgresql: 'postgres', mariadb: 'mysql' } as const;

type FileKind = 'sqlite' | 'duckdb';

/** What the URL of each kind of server may start with. */
export const SCHEMES: Record<Exclude<Connection['kind'], FileKind>, string[]> = {
  postgres: ['postgres', 'postgresql'],
  redshift: ['redshift', 'postgres', 'postgresql'],
  mysql: ['mysql', 'mariadb'],
};

export function isFileKind(kind: Connection['kind']): kind is FileKind {
  return !(kind in SCHEMES);
}

export function isVariableName(text: string): boolean {
  return /^[\w.-]+$/.test(text);
}

/** A fitting name for the variable that holds a connection's URL. */
export function variableFor(connection: string): string {
  return `${/^[a-z]\w*$/i.test(connection) ? connection.toUpperCase() : 'DATABASE'}_URL`;
}

export function lowerConnection({ name, product, variable, address, options }: StatementOf<'connection'>): Connection {
  const word = product?.value ?? 'postgres';
  const option = (wanted: string): string | undefined => options.find((each) => each.name === wanted)?.text?.value;
  return {
    name: name?.text.toLowerCase() ?? '',
    kind: word === 'postgresql' || word === 'mariadb' ? OTHER_SPELLINGS[word] : word,
    address: variable ? { variable: variable.value } : { written: address?.value ?? '' },
    stage: option('stage'),
    role: option('role'),
  };
}

/** One that the spec lacks is an error. It gets a stand-in with no address, so that the rest can still be checked. */
export function connectionOf({ connection }: RemoteNode, connections: Connection[]): Connection {
  const name = connection.text.toLowerCase();
  return connections.find((each) => each.name === name) ?? { name, kind: 'postgres', address: { written: '' } };
}

export function isStandIn({ address }: Connection): boolean {
  return 'written' in address && address.written === '';
}
