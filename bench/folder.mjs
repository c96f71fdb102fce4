// Where one measurement takes place: its files, its spec, and whole processes timed there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from '../scripts/project.mjs';
import { COLUMNS, MACROS } from './claims.mjs';

export const [SPEC, WAREHOUSE, BY_HAND] = ['claims.load', 'claims.duckdb', 'by_hand.duckdb'];

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'loadspec-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** The files that have been made, by what is in them. Many rows of the benchmark read the same. */
const made = new Map();

export class Folder {
  path = fs.mkdtempSync(path.join(scratch, 'run-'));
  env = { ...process.env };

  file(name) {
    return path.join(this.path, name);
  }

  write(name, text) {
    fs.writeFileSync(this.file(name), text);
    this.age(name);
  }

  /** A run does not trust the times of a file that was written a moment ago, and the next one would read it again. */
  age(name) {
    const earlier = new Date(Date.now() - 60_000);
    fs.utimesSync(this.file(name), earlier, earlier);
  }

  /** Writes a query's rows in the format that the name tells. `options` are those of DuckDB's `copy`. */
  deliver(name, query, options) {
    const ending = name.slice(name.indexOf('.'));
    const recipe = JSON.stringify([ending, query, options]);
    if (!made.has(recipe)) {
      if (ending === '.xlsx') this.saveWorkbook(name, MACROS + query);
      else this.sql(`${MACROS} copy (${query}) to '${name}' ${options ? `(${options})` : ''}`, ':memory:');
      made.set(recipe, path.join(scratch, made.size + ending));
      fs.renameSync(this.file(name), made.get(recipe));
    }
    // A link would change the times of the file's other names, which a run would then have to read again.
    fs.copyFileSync(made.get(recipe), this.file(name));
    this.age(name);
  }

  saveWorkbook(name, query, database = ':memory:') {
    this.node('bench/workbook.mjs', [database, name], query);
  }

  loadspec(command, ...more) {
    return this.node('dist/cli.js', [...command.split(' '), SPEC, ...more]);
  }

  /** A run, with the counts of each load. */
  run(...more) {
    const timed = this.loadspec('run', '--json', ...more);
    return { ...timed, counts: JSON.parse(timed.output).loads.map(({ counts }) => counts) };
  }

  sql(text, database = BY_HAND) {
    const timed = this.node('bench/duckdb.cjs', [database], text);
    return { ...timed, rows: JSON.parse(timed.output) };
  }

  /** Throws unless two relations have the same rows. The warehouse is `own`, and the baseline's database is `by_hand`. */
  expectSame(one = 'own.claims', other = 'by_hand.claims', columns = COLUMNS) {
    const values = Object.entries(columns).map(([name, type]) => `${name}::${type}`);
    const sums = [one, other].map((from) => `select count(*), sum(hash(${values})) from ${from}`);
    const attached = `${MACROS} attach '${WAREHOUSE}' as own (read_only)`;
    const [first, second] = this.sql(`${attached}; ${sums.join(' union all ')}`).rows;
    assert.deepEqual(first, second, `${one} and ${other} differ`);
    assert.notEqual(first[0], '0', `${one} is empty`);
  }

  node(script, args, input) {
    const preload = ['--require', path.join(root, 'bench/peak-memory.cjs')];
    return this.program(process.execPath, [...preload, path.join(root, script), ...args], input);
  }

  program(program, args, input) {
    const stdio = ['pipe', 'pipe', 'pipe', 'pipe'];
    const options = { cwd: this.path, env: this.env, input, stdio, encoding: 'utf8', maxBuffer: Infinity };
    const start = performance.now();
    const { status, error, stdout, stderr, output } = spawnSync(program, args, options);
    const seconds = (performance.now() - start) / 1000;
    if (status !== 0) throw error ?? new Error(stdout + stderr);
    return { seconds, output: stdout, peak: `${Math.round(output[3] / 1024)} MB` };
  }

  /** Forgets all that was loaded, and keeps the files. */
  removeWarehouse() {
    fs.rmSync(this.file(WAREHOUSE));
  }

  remove() {
    fs.rmSync(this.path, { recursive: true });
  }
}
