// Saves a query's rows as a workbook with shared strings, as Excel does: `workbook.mjs DATABASE FILE`, SQL on standard input.
import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import writeExcelFile from 'write-excel-file/node';

const [database, file] = process.argv.slice(2);
const connection = await (await DuckDBInstance.create(database)).connect();
const result = await connection.runAndReadAll(readFileSync(0, 'utf8'));
const types = result.columnTypes().map(String);

function cellOf(value, index) {
  if (value instanceof Date) return { value, format: types[index] === 'DATE' ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss' };
  return typeof value === 'bigint' ? Number(value) : value;
}

await writeExcelFile([result.columnNames(), ...result.getRowsJS().map((row) => row.map(cellOf))]).toFile(file);
