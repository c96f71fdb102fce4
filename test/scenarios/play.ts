// Plays .cases files. docs/development.md describes their format.
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Project } from '../engine/project';

const ENCODERS = {
  plain: (text) => text,
  crlf: (text) => text.replaceAll('\n', '\r\n'),
  cr: (text) => text.replaceAll('\n', '\r'),
  unended: (text) => text.slice(0, -1),
  bom: (text) => `\uFEFF${text}`,
  utf16: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  latin1: (text) => Buffer.from(text, 'latin1'),
};

function parseCases(text) {
  const cases = [];
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const [, verb, rest] = /^@(\w+) ?(.*)$/.exec(line) ?? [];
    if (line.startsWith('== ')) cases.push({ title: line.slice(3), steps: [] });
    else if (verb) cases.at(-1).steps.push({ verb, rest, body: [], line: index + 1 });
    else cases.at(-1)?.steps.at(-1)?.body.push(line);
  }
  for (const { body } of cases.flatMap(({ steps }) => steps)) while (body.at(-1) === '') body.pop();
  return cases;
}

const words = (text) => [...text.matchAll(/"([^"]*)"|(\S+)/g)].map((match) => match[1] ?? match[2]);

class Scenario {
  project = new Project();
  output = '';
  loads = [];
  ids = new Map();
  /** The database of the connection `src`, where the scenario has one. */
  database;

  async command(status, text) {
    const [name, ...args] = words(text).map((word) => this.ids.get(word) ?? word);
    if (name === 'run' && status !== 2) {
      const report = await this.project.report(...args);
      this.loads = report.loads;
      this.output = [report.stderr, ...report.loads.flatMap((load) => [load.error ?? '', ...load.notices])].join('\n');
      expect(report.status, this.output).toBe(status);
    } else {
      const result = await this.project.cli(name, ...args.toSpliced(name === 'review' ? 1 : 0, 0, 't.load'));
      this.output = result.output;
      expect(result.status, this.output).toBe(status);
    }
  }

  spec = (_, body) => this.write('t.load', [...(this.database ? [this.database.clause] : []), ...body]);
  source = (_, body) => this.database.run(body.join('\n'));
  do = (rest) => this.command(0, rest);
  fails = (rest) => this.command(1, rest);
  refused = (rest) => this.command(2, rest);
  remove = (rest) => fs.rmSync(this.project.path(rest));
  sql = (rest, body) => this.project.sql(body.join('\n'), rest || undefined);
  env = (rest) => vi.stubEnv(...rest.split(/=(.*)/, 2));
  says = (rest) => expect(this.output).toMatch(new RegExp(rest, 'is'));
  quiet = () => expect(this.output.trim()).toBe('');

  write(rest, body) {
    const [name, form = 'plain'] = words(rest);
    this.project.write(name, ENCODERS[form](body.map((line) => `${line}\n`).join('')));
  }

  edit(rest) {
    const [name, before, after] = words(rest);
    const pieces = this.project.read(name).split(before);
    expect(pieces).toHaveLength(2);
    this.project.write(name, pieces.join(after.replaceAll('\\n', '\n')));
  }

  counts(rest) {
    const [name, ...pairs] = words(rest);
    const { status, counts } = this.loads.find((load) => load.name === name);
    const actual = pairs
      .map((pair) => pair.replace(/=.*/, ''))
      .map((field) => `${field}=${{ status, ...counts }[field]}`);
    expect(actual, JSON.stringify(counts)).toEqual(pairs);
  }

  async pending(rest) {
    const [, name, load, condition] = /^(\S+) (\S+) (.*)$/.exec(rest);
    const ids = await this.project.rows(
      `select _review_id from ${load}_trapped where _status = 'pending' and (${condition})`,
    );
    expect(ids).toHaveLength(1);
    this.ids.set(name, ids[0][0]);
  }

  async rows(rest, body) {
    const { stdout, stderr } = await this.project.cli('query', 't.load', rest);
    expect(stderr).toBe('');
    expect(stdout.split('\n').slice(1, -1)).toEqual(body);
  }
}

/** Makes a test of each scenario. `newDatabase` gives a `connection` clause, and a way to run SQL there. */
export function playCases(file: URL, newDatabase?) {
  for (const { title, steps } of parseCases(fs.readFileSync(file, 'utf8'))) {
    test(title, async () => {
      expect(steps).not.toHaveLength(0);
      onTestFinished(() => void vi.unstubAllEnvs());
      const scenario = new Scenario();
      scenario.database = await newDatabase?.(scenario.project);
      for (const { verb, rest, body, line } of steps) {
        try {
          if (!['spec', 'write', 'sql', 'source', 'rows'].includes(verb)) expect(body).toEqual([]);
          await scenario[verb](rest, body);
        } catch (error) {
          error.message = `${file.pathname.split('/').at(-1)}:${line} @${verb} ${rest}\n${error.message}`;
          throw error;
        }
      }
    });
  }
}
