// Plays a sequence on the model and on the product, compares them after each step, and writes it down as a scenario.
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { Project } from '../engine/project';
import type { Folder } from './files';
import { edited } from './generators';
import { COLUMNS, specOf, type Load } from './load';
import { Model } from './model';
import { pendingLines } from './review';

const joined = (names) => `concat(${names.join(", ',', ")})`;
const LINE = `coalesce(_text, ${joined(COLUMNS)})`;
const time = (name) => `if(year(${name}) = 2024, ${name}::date::text, '@' || epoch_ms(${name}))`;

/** A query for each part of the model's view. */
function queries(load: Load) {
  const row = joined([...COLUMNS, load.factor ? 'c' : "''"]);
  const interval = `concat_ws(' ', ${row}, ${time('valid_from')}, coalesce(${time('valid_to')}, 'on'))`;
  return {
    table: `select ${row} from t`,
    history: load.hasHistory ? `select ${interval} from t_history` : "select '' where false",
    pending: `select ${LINE} || ' ' || _rules from t_trapped where _status = 'pending'`,
  };
}

// Starting DuckDB costs more than a query, so one serves all comparisons.
const observer = await (await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })).connect();
await observer.run("set TimeZone = 'UTC'; set threads = 1");

async function firstRow(warehouse: string, sql: string) {
  await observer.run(`attach '${warehouse.replaceAll("'", "''")}' as warehouse (read_only); use warehouse`);
  try {
    return (await observer.runAndReadAll(sql)).getRows()[0];
  } finally {
    await observer.run('use memory; detach warehouse');
  }
}

export class Disagreement extends Error {}

class Driver {
  project = new Project();
  model = new Model();
  folder: Folder = {};
  scenario: string[] = [];
  /** When each command began, to tell which one a time in the history belongs to. */
  starts: number[] = [];
  reviewIds: Record<string, string> = {};

  constructor(public load: Load) {
    this.writeSpec();
  }

  writeSpec() {
    this.project.write('t.load', specOf(this.load).join('\n'));
    this.scenario.push('@spec', ...specOf(this.load));
  }

  writeFolder(folder: Folder) {
    for (const name of Object.keys({ ...this.folder, ...folder })) {
      const [file, lines] = [`in/${name}.csv`, folder[name] && [COLUMNS.join(), ...folder[name]]];
      if (folder[name] === this.folder[name]) continue;
      if (lines) this.project.write(file, `${lines.join('\n')}\n`);
      else fs.rmSync(this.project.path(file));
      this.scenario.push(...(lines ? [`@write ${file}`, ...lines] : [`@remove ${file}`]));
    }
    this.folder = folder;
  }

  agree(what: string, product, model, output = '') {
    if (isDeepStrictEqual(product, model)) return;
    const sides = `The product: ${JSON.stringify(product)}\nThe model:   ${JSON.stringify(model)}`;
    throw new Disagreement([`They differ in ${what}.`, sides, output, `== ${what}`, ...this.scenario].join('\n'));
  }

  async run(now: string, { edits, change, isForced }) {
    this.writeFolder(edits.reduce(edited, this.folder));
    if (change) {
      this.load = JSON.parse(JSON.stringify({ ...this.load, ...change }));
      this.writeSpec();
    }
    const flags = isForced ? ['--force'] : [];
    const counts = this.model.run(this.load, now, this.folder, isForced);
    const pairs = Object.entries(counts ?? {}).map((pair) => pair.join('='));
    this.scenario.push([counts ? '@do run' : '@fails run', ...flags].join(' '));
    if (counts) this.scenario.push(`@counts t ${pairs.join(' ')}`);

    const { status, loads, error } = await this.project.report(...flags);
    const output = error ?? [loads[0].error ?? [], loads[0].notices].flat().join('\n');
    this.agree('the exit status', status, counts ? 0 : 1, output);
    if (counts) this.agree('the counts', loads[0].counts, counts, output);
  }

  async decide(now: string, line: string, correction) {
    const verdict = correction ? 'approve' : 'reject';
    const flags = Object.entries(correction ?? {}).flatMap((pair) => ['--set', pair.join('=')]);
    const { isApplied, hasLost } = this.model.decide(now, line, correction);
    this.scenario.push(`@pending $A t ${LINE} = '${line}'`);
    this.scenario.push([isApplied ? '@do' : '@fails', 'review', verdict, '$A', ...flags].join(' '));
    const { status, output } = await this.project.cli('review', verdict, 't.load', this.reviewIds[line], ...flags);
    this.agree('the exit status', status, isApplied ? 0 : 1, output);
    if (hasLost) this.scenario.push('@says lost to a newer version');
    this.agree('whether the approved row lost', output.includes('lost to a newer version'), hasLost, output);
  }

  async undo() {
    this.model.undo();
    this.scenario.push('@do undo');
    const { status, output } = await this.project.cli('undo', 't.load');
    this.agree('the exit status', status, 0, output);
  }

  /** Compares all that a user can query, in one statement. */
  async compare() {
    const parts = queries(this.model.state.load);
    const ids = `select ${LINE} || '#' || _review_id from t_trapped`;
    const lists = [ids, ...Object.values(parts)].map((sql) => `(select string_agg(x, ';') from (${sql}) as _(x))`);
    const found = await firstRow(this.project.path('t.duckdb'), `select ${lists.join(', ')}`).catch((error) =>
      this.agree('the columns', error.message, 'no error'),
    );
    const [items, ...views] = found.map((text) => text?.split(';') ?? []);
    this.reviewIds = Object.fromEntries(items.map((item) => item.split('#')));

    const step = (_, time) => `step${this.starts.findLastIndex((start) => start <= Number(time))}`;
    for (const [index, [name, expected]] of Object.entries(this.model.view()).entries()) {
      const actual = views[index].map((text) => text.replace(/@(\d+)/g, step)).sort();
      if (isDeepStrictEqual(actual, expected)) continue;
      const quoted = expected.map((text) => `"${text}"`);
      this.scenario.push(`@rows ${parts[name]} order by 1`, ...quoted);
      this.agree(`the ${name}`, actual, expected);
    }
  }

  async step(step) {
    const now = `step${this.starts.push(Date.now()) - 1}`;
    const { state, past } = this.model;
    // A decision waits for a changed spec to be run.
    const pending = isDeepStrictEqual(state.load, this.load) ? pendingLines(state).sort() : [];
    const line = pending[step.index % pending.length];
    if (step.command === 'approve' && line) await this.decide(now, line, step.correction ?? {});
    else if (step.command === 'reject' && line) await this.decide(now, line, undefined);
    else if (step.command === 'undo' && past.length > 0) await this.undo();
    else await this.run(now, step);
    if (this.model.state.load) await this.compare();
  }
}

export async function play({ load, first, steps }) {
  const driver = new Driver(JSON.parse(JSON.stringify(load)));
  try {
    driver.writeFolder(edited({}, first));
    for (const step of steps.filter(Boolean)) await driver.step(step);
  } finally {
    fs.rmSync(driver.project.folder, { recursive: true });
  }
}
