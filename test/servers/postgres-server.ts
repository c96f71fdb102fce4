import fs from 'node:fs';
import path from 'node:path';
import pg from 'pg';
import {
  type Certificate,
  databaseMaker,
  findProgram,
  freePort,
  PASSWORD,
  runProgram,
  serverFolder,
  startServer,
  type TestServer,
} from './programs';

const DEBIAN = '/usr/lib/postgresql';

/** PostgreSQL refuses to run as root. */
function account(): { uid?: number; gid?: number } {
  const id = (flag) => Number(runProgram('id', [flag, 'nobody']));
  return process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

export async function startPostgres(certificate?: Certificate): Promise<TestServer> {
  const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).sort().reverse() : [];
  const initdb = findProgram(
    'initdb',
    versions.map((version) => path.join(DEBIAN, version, 'bin')),
  );
  const options = { cwd: serverFolder(), ...account() };
  const own = (file) => options.uid === undefined || fs.chownSync(file, options.uid, options.gid!);
  const write = (name, content) => {
    fs.writeFileSync(path.join(options.cwd, name), content, { mode: 0o600 });
    own(path.join(options.cwd, name));
    return path.join(options.cwd, name);
  };
  own(options.cwd);
  const setup = ['-D', 'data', '-U', 'loader', '-A', 'scram-sha-256', '-E', 'UTF8', '--no-locale', '--no-sync'];
  runProgram(initdb, [...setup, '--pwfile', write('password', PASSWORD)], options);

  const port = await freePort();
  const settings = [`port=${port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', 'fsync=off'];
  if (certificate) {
    const copy = (part) => write(part, fs.readFileSync(certificate[part]));
    settings.push('ssl=on', `ssl_cert_file=${copy('cert')}`, `ssl_key_file=${copy('key')}`);
  }
  const urlOf = (name) => `postgres://loader:${PASSWORD}@127.0.0.1:${port}/${name}`;
  const sql = async (name, text) => {
    const client = new pg.Client({ connectionString: urlOf(name), types: { getTypeParser: () => String } });
    client.on('error', () => undefined);
    await client.connect();
    try {
      return [await client.query({ text, rowMode: 'array' })].flat().at(-1)!.rows;
    } finally {
      await client.end();
    }
  };
  const command = [path.join(path.dirname(initdb), 'postgres'), '-D', 'data', ...settings.flatMap((s) => ['-c', s])];
  const stop = await startServer(command, options, 'SIGQUIT', () => sql('postgres', 'select'));
  return { stop, newDatabase: databaseMaker('postgres', urlOf, sql) };
}
