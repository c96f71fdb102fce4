import net from 'node:net';
import mysql from 'mysql2';
import type { Connection } from '../../../analysis/plan';
import type { Failure } from '../../../failure';
import { serverFailure } from '../server-failure';
import { KEEP_ALIVE_MS, parseServerUrl, type ServerUrl } from '../server-url';

/** A session with MySQL or MariaDB. Every error comes as a `Failure`. */
export class MysqlClient {
  private readonly socket: net.Socket;
  private readonly driver: mysql.Connection;
  /** Why the connection ended. Later statements only say that it has. */
  private lost?: unknown;

  private constructor(
    private readonly connection: Connection,
    readonly url: ServerUrl,
  ) {
    const { host, port, user, password, database, tls, timeoutMs } = url;
    this.socket = host.startsWith('/')
      ? net.connect(host)
      : net.connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS });
    this.driver = mysql.createConnection({
      ...{ host, port, user, password, database },
      // mysql2 does not tell TLS a host that is an IP address. Node then checks the certificate against `_host`, or else `localhost`.
      stream: Object.assign(this.socket, { _host: host }),
      ssl: tls,
      connectTimeout: timeoutMs,
      flags: ['-LOCAL_FILES'],
    });
    this.driver.on('error', (error: unknown) => (this.lost ??= error));
  }

  static async open(connection: Connection, address: string): Promise<MysqlClient> {
    const client = new MysqlClient(connection, parseServerUrl(connection, address));
    const error = await new Promise((resolve) => client.driver.connect(resolve));
    if (!error) return client;
    client.close();
    throw client.failure(error);
  }

  /** Every value is text or null. */
  async rows<Row>(sql: string): Promise<Row[]> {
    return (await this.result(sql)).rows as Row[];
  }

  result(sql: string): Promise<{ rows: unknown; fields: mysql.FieldPacket[] }> {
    return new Promise((resolve, reject) => {
      this.driver.query({ sql, typeCast: (field) => field.string('utf8') }, (error, rows, fields) =>
        error ? reject(this.failure(error)) : resolve({ rows, fields }),
      );
    });
  }

  /** Every value is the bytes of the server's text, or null. */
  async *stream(sql: string): AsyncGenerator<(Buffer | null)[]> {
    if (this.lost) throw this.failure(this.lost);
    const rows = this.driver.query({ sql, rowsAsArray: true, typeCast: false }).stream({ highWaterMark: 256 });
    // Only the connection hears that it was lost.
    const abort = (error: Error): unknown => rows.destroy(error);
    this.driver.on('error', abort);
    try {
      yield* rows;
    } catch (error) {
      throw this.failure(error);
    } finally {
      this.driver.off('error', abort);
    }
  }

  private failure(error: unknown): Failure {
    return serverFailure(this.connection, this.url, this.lost ?? error);
  }

  /** An open transaction is rolled back. */
  close(): void {
    if (!this.lost) this.driver.end(() => undefined);
    this.driver.destroy();
    // A server that no longer answers would never close its side.
    this.socket.unref();
  }
}
