import pg from 'pg';
import type { Connection } from '../../../analysis/plan';
import type { Failure } from '../../../failure';
import { serverFailure } from '../server-failure';
import { KEEP_ALIVE_MS, parseServerUrl, type ServerUrl } from '../server-url';

/** A session with PostgreSQL or Redshift. Every value comes as the server's text, and every error as a `Failure`. */
export class PostgresClient {
  /** For what `rows` cannot do, such as `copy`. Its errors go through `failure`. */
  readonly driver: pg.Client;
  /** Why the connection ended. Later statements only say that it has. */
  private lost?: unknown;

  private constructor(
    private readonly connection: Connection,
    readonly url: ServerUrl,
  ) {
    const { host, port, user, password, database, options, tls, timeoutMs } = url;
    this.driver = new pg.Client({
      ...{ host, port, user, password, database, options },
      ssl: tls ? { ...tls, ...(tls.verifyIdentity ? {} : { checkServerIdentity: () => undefined }) } : false,
      enableChannelBinding: true,
      application_name: 'loadspec',
      connectionTimeoutMillis: timeoutMs,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      types: { getTypeParser: () => String },
    });
    this.driver.on('error', (error) => (this.lost ??= error));
  }

  static async open(connection: Connection, address: string): Promise<PostgresClient> {
    const client = new PostgresClient(connection, parseServerUrl(connection, address));
    try {
      await client.driver.connect();
      return client;
    } catch (error) {
      const failure = client.failure(error);
      await client.close();
      throw failure;
    }
  }

  /** Tells the database from others, and holds no secret. */
  get identity(): string {
    return `${this.connection.kind}://${this.url.place}/${this.driver.database}`;
  }

  /** The last statement's rows. With `values`, even none, the server takes just one statement. */
  async rows<Row = Record<string, string | null>>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.result(text, values)).rows as Row[];
  }

  async result(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    const query = { text, values, queryMode: values && 'extended' };
    try {
      return [await this.driver.query(query)].flat().at(-1) as pg.QueryResult;
    } catch (error) {
      throw this.failure(error);
    }
  }

  /** Words an error of this session. The `code` of a `ServerFailure` is the SQLSTATE. */
  failure(error: unknown): Failure {
    return serverFailure(this.connection, this.url, error instanceof pg.DatabaseError ? error : (this.lost ?? error));
  }

  /** Never fails. An open transaction is rolled back. */
  async close(): Promise<void> {
    const ended = this.driver.end();
    // A server that no longer answers would never close its side.
    this.driver.connection.stream.destroy();
    await ended;
  }
}
