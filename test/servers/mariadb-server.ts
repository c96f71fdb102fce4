import fs from 'node:fs';
import path from 'node:path';
import mysql from 'mysql2/promise';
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

export async function startMariadb(certificate?: Certificate): Promise<TestServer> {
  const [install, server] = [findProgram('mariadb-install-db'), findProgram('mariadbd', ['/usr/sbin'])];
  const cwd = serverFolder();
  const common = [
    ...['--no-defaults', `--datadir=${path.join(cwd, 'data')}`, `--tmpdir=${cwd}`, '--skip-name-resolve'],
    ...['--innodb-log-file-size=16M', '--innodb-flush-log-at-trx-commit=0', '--innodb-flush-method=nosync'],
    '--debug-no-sync',
  ];
  runProgram(install, [...common, '--skip-test-db'], { cwd });

  const port = await freePort();
  const grant = `grant all on *.* to loader@'127.0.0.1' identified by '${PASSWORD}' with grant option;\n`;
  fs.writeFileSync(path.join(cwd, 'init.sql'), grant);
  const settings = [
    ...[`--port=${port}`, '--bind-address=127.0.0.1', `--socket=${path.join(cwd, 'socket')}`],
    ...[`--init-file=${path.join(cwd, 'init.sql')}`, '--character-set-server=utf8mb4', '--max-allowed-packet=64M'],
    // Given this, the installer would change the owner of the system's PAM plugin.
    ...(process.getuid?.() === 0 ? ['--user=root'] : []),
    ...(certificate ? [`--ssl-cert=${certificate.cert}`, `--ssl-key=${certificate.key}`] : []),
  ];
  const urlOf = (name) => `mysql://loader:${PASSWORD}@127.0.0.1:${port}/${name}`;
  const sql = async (name, text) => {
    const client = await mysql.createConnection({ uri: urlOf(name), multipleStatements: true, rowsAsArray: true });
    try {
      const [results, fields] = await client.query({ sql: text, typeCast: (field) => field.string('utf8') });
      const hasSeveral = fields?.some((field) => field === undefined || Array.isArray(field));
      const last = hasSeveral ? (results as unknown[]).at(-1) : results;
      return Array.isArray(last) ? last : [];
    } finally {
      await client.end();
    }
  };
  const stop = await startServer([server, ...common, ...settings], { cwd }, 'SIGKILL', () => sql('', 'select 1'));
  return { stop, newDatabase: databaseMaker('', urlOf, sql) };
}
