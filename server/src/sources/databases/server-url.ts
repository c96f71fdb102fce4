import fs from 'node:fs';
import { isIPv4 } from 'node:net';
import type { Connection } from '../../analysis/plan';
import { Failure, messageOf } from '../../failure';

export const KEEP_ALIVE_MS = 60_000;
export const LOCK_WAIT_SECONDS = 600;
const CONNECT_SECONDS = 30;

const POSTGRES = ['postgres', 'postgresql'];
const SERVERS = {
  postgres: { schemes: POSTGRES, port: 5432 },
  redshift: { schemes: ['redshift', ...POSTGRES], port: 5439 },
  mysql: { schemes: ['mysql', 'mariadb'], port: 3306 },
};

type Mode = 'unsaid' | 'plain' | 'no-verify' | 'verify-ca' | 'verify-full';

/** By libpq's and MySQL's spellings. What only prefers TLS says nothing: to fall back would let anyone turn it off. */
const MODES = new Map<string, Mode>(
  Object.entries({
    unsaid: ['', 'allow', 'prefer', 'preferred'],
    plain: ['disable', 'disabled', 'false', '0'],
    'no-verify': ['no-verify'],
    'verify-ca': ['verify-ca'],
    'verify-full': ['require', 'required', 'verify-full', 'verify-identity', 'true', '1'],
  }).flatMap(([mode, spellings]) => spellings.map((spelling) => [spelling, mode as Mode] as const)),
);

export interface Tls {
  rejectUnauthorized: boolean;
  /** Whether the certificate must be the host's own. */
  verifyIdentity: boolean;
  ca?: string;
  cert?: string;
  key?: string;
}

export interface ServerUrl {
  /** A socket's path starts with `/`. */
  host: string;
  port: number;
  user?: string;
  password?: string;
  database?: string;
  tls?: Tls;
  timeoutMs: number;
  /** PostgreSQL's settings for the session. */
  options?: string;
  /** Where the server is. It holds no secret. */
  place: string;
}

export function parseServerUrl({ name, kind }: Connection, address: string): ServerUrl {
  const { schemes, port: usualPort } = kind === 'mysql' || kind === 'redshift' ? SERVERS[kind] : SERVERS.postgres;
  const refuse = (problem: string): never => {
    throw new Failure(`The URL of the connection \`${name}\` ${problem}`);
  };
  const parts = splitUrl(address.trim(), schemes);
  if (!parts)
    return refuse(
      `is malformed. Write it as ${schemes[0]}://user:password@host:${usualPort}/database, with any @ # / ? % in a name or password as %40 %23 %2F %3F %25.`,
    );
  const setting = (...names: string[]): string | undefined => names.map((key) => parts.get(key)).find(Boolean);
  const host = setting('socket', 'socketpath', 'host') ?? 'localhost';
  const port = Number(setting('port') ?? usualPort);
  if (!Number.isInteger(port) || port < 1 || port > 65535) refuse('has a port that is not from 1 to 65535.');
  const seconds = Number(setting('connecttimeout') ?? CONNECT_SECONDS);
  if (!(seconds > 0 && seconds <= 86_400)) refuse('has a `connect_timeout` that is not from 1 to 86400 seconds.');

  const read = (path: string | undefined): string | undefined => {
    try {
      return path === undefined || path === 'system' ? undefined : fs.readFileSync(path, 'utf8');
    } catch (error) {
      return refuse(`names a file for TLS that cannot be read: ${messageOf(error)}.`);
    }
  };
  const [ca, cert, key] = [setting('sslrootcert', 'sslca'), setting('sslcert'), setting('sslkey')];
  const mode =
    MODES.get((setting('sslmode', 'ssl') ?? '').toLowerCase().replaceAll('_', '-')) ??
    refuse('has an unknown `sslmode`. Write verify-full, verify-ca, no-verify or disable.');
  // Anyone can have a certificate from a public authority, so that alone would prove nothing.
  if (mode === 'verify-ca' && (!ca || ca === 'system'))
    refuse('has `sslmode=verify-ca`, which needs `sslrootcert=FILE`.');
  const isSocket = host.startsWith('/');
  const isPlain = mode === 'plain' || (mode === 'unsaid' && !ca && !cert && (isSocket || isLoopback(host)));
  const checks = {
    rejectUnauthorized: mode !== 'no-verify',
    verifyIdentity: !['no-verify', 'verify-ca'].includes(mode),
  };
  return {
    host,
    port,
    user: setting('user'),
    password: setting('password'),
    database: setting('dbname'),
    tls: isPlain ? undefined : { ...checks, ca: read(ca), cert: read(cert), key: read(key) },
    timeoutMs: seconds * 1000,
    options: setting('options'),
    place: `${host.includes(':') ? `[${host}]` : host}:${port}`,
  };
}

/** The parts and parameters, by names with no `-` or `_`. Nothing where a piece of the password might pass for another part. */
function splitUrl(address: string, schemes: string[]): Map<string, string> | undefined {
  const form =
    /^(\w+):\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?(?:\[([\da-f:.]+)\]|([^:/?#@,]*))(?::(\d+))?(?:\/([^?#@]*))?(?:\?([^#@]*))?$/i;
  const [, scheme = '', user, password, ipv6, host = ipv6, port, dbname, query = ''] = form.exec(address) ?? [];
  if (!schemes.includes(scheme.toLowerCase())) return undefined;
  const parameters = query.split('&').map((pair) => pair.split(/=(.*)/s));
  try {
    return new Map(
      [...Object.entries({ user, password, host, port, dbname }), ...parameters].map(([key = '', value = '']) => [
        key.toLowerCase().replace(/[-_]/g, ''),
        decodeURIComponent(value),
      ]),
    );
  } catch {
    return undefined;
  }
}

function isLoopback(host: string): boolean {
  return host.toLowerCase() === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
}
