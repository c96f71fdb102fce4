import type { RemoteNode, StatementOf } from '../syntax/tree';
import type { Connection } from './plan';

const OTHER_SPELLINGS = { postgresql: 'postgres', mariadb: 'mysql' } as const;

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
