import type { Connection } from '../../analysis/plan';
import { Failure, messageOf } from '../../failure';
import type { ServerUrl } from './server-url';

/** A server, or the way to it, failed. `code` is the driver's: PostgreSQL's SQLSTATE, MySQL's name, or Node's. */
export class ServerFailure extends Failure {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** What to say beside an error, by its code and its message. The first that matches counts. */
const ADVICE: [sign: RegExp, advice: string][] = [
  [/^(28P01|ER_ACCESS_DENIED_\w*ERROR) |^ SASL/, 'Check the user and the password in its URL.'],
  [/^28000 /, "Check the user and the `sslmode` in its URL, and the server's pg_hba.conf."],
  [/^(3D000|ER_BAD_DB_ERROR|ER_NO_DB_ERROR) /, "Check the database's name in its URL."],
  [/^(42501|ER_\w*ACCESS_DENIED_ERROR) /, 'Have its user granted that right.'],
  [/^(25006|ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION) /, 'A source is only ever read, and a target must be writable.'],
  [/^ER_DUP_FIELDNAME /, 'Give each column of the query a name of its own with `as`.'],
  [/^(ECONNREFUSED|ENOENT) /, 'Nothing listens there. Check the host and the port, and that the server is running.'],
  [/^(ENOTFOUND|EAI_AGAIN) /, "Check the host's name in its URL."],
  [
    /^HANDSHAKE_NO_SSL_SUPPORT |^ The server does not support SSL/,
    'Turn TLS on there, or add `sslmode=disable` to the URL to send everything unencrypted.',
  ],
  [
    /^(\w*(CERT|SSL|SIGNATURE|ISSUER)\w*) .*certificate/,
    "Add `sslrootcert=FILE` to the URL, with the certificate of the server's authority, and use the host's name that its own has. `sslmode=no-verify` encrypts without checking.",
  ],
  [
    /^ETIMEDOUT connect|^ timeout expired/,
    'It did not answer in time. Check the host, the port and any firewall, or add `connect_timeout=SECONDS` to the URL.',
  ],
  [
    /^(ECONNRESET|EPIPE|ETIMEDOUT|57P0[12]|PROTOCOL_CONNECTION_LOST|ER_CONNECTION_KILLED|ER_SERVER_SHUTDOWN) |^ Connection terminated/,
    'The connection was lost. Run again.',
  ],
];

export function serverFailure({ name }: Connection, { place }: ServerUrl, error: unknown): Failure {
  if (error instanceof Failure) return error;
  // A name with several addresses fails once for each.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const { code } = cause as { code?: string };
  const said = messageOf(cause)
    .replace(/\s+/g, ' ')
    .replace(/[. ]+$/, '');
  const advice = ADVICE.find(([sign]) => sign.test(`${code ?? ''} ${said}`))?.[1];
  return new ServerFailure(`The connection \`${name}\` (${place}) failed: ${said}.${advice ? ` ${advice}` : ''}`, code);
}
