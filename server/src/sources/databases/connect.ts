import type { Connection } from '../../analysis/plan';
import type { Database, DatabaseContext } from './database';

type Connect = (context: DatabaseContext) => Promise<Database>;

const DRIVERS: Record<Connection['kind'], () => Promise<{ connect: Connect }>> = {
  postgres: () => import('./postgres/database'),
  redshift: () => import('./postgres/database'),
  mysql: () => import('./mysql/database'),
  sqlite: () => import('./sqlite/database'),
  duckdb: () => import('./duckdb'),
};

export async function connect(context: DatabaseContext): Promise<Database> {
  return (await DRIVERS[context.connection.kind]()).connect(context);
}
