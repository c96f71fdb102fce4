// What an engineer's script does: opens a database, runs the SQL on standard input, and prints the last result.
const { readFileSync } = require('node:fs');
const { DuckDBInstance } = require('@duckdb/node-api');

async function main(database) {
  const instance = await DuckDBInstance.create(database, { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  const result = await connection.runAndReadAll(readFileSync(0, 'utf8'));
  console.log(JSON.stringify(result.getRowsJson()));
  connection.closeSync();
  instance.closeSync();
}

void main(process.argv[2]);
