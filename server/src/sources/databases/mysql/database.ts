import { Failure } from '../../../failure';
import type { Database, DatabaseContext } from '../database';

export function connect({ connection }: DatabaseContext): Promise<Database> {
  throw new Failure(`The connection \`${connection.name}\` is of a kind that cannot be read yet.`);
}
