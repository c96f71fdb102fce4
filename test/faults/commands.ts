// Each kind of command that writes, with the folder that it starts from, and the state that a user can see.
import fs from 'node:fs';
import { expect } from 'vitest';
import { Project } from '../engine/project';

const YEARS = [2020, 2021, 2022, 2023];
const RUN = ['run', 't.load'];

/** Every fiftieth row is trapped, and in a later file every seventieth deletes its key. */
function file(from, to, month) {
  const rows = Array.from({ length: to - from }, (_, at) => {
    const id = from + at;
    const amount = id % 50 === 0 ? -1 : id % 70 === 1 && month > 1 ? 0 : id + month;
    return `${id},${YEARS[id % YEARS.length]}-0${month}-01,${amount},note ${(id * 7919 * month) % 100003}\n`;
  });
  return `id,day,amount,note\n${rows.join('')}`;
}

async function project(clauses: string[], runs: number, laterRows = 0) {
  const made = Project.of(
    "from 'in/*.csv'",
    'strategy upsert',
    'key id',
    'date day',
    'keep history',
    'delete when amount = 0',
    'trap negative when amount < 0',
    ...clauses,
  ).write('in/1.csv', file(0, 400, 1));
  if (runs > 0) await made.run();
  if (laterRows > 0) made.write('in/2.csv', file(200, 200 + laterRows, 2));
  if (runs > 1) await made.run();
  return made;
}

const BACKFILL = ['backfill by day every year'];

/** DuckDB commits a small change to its log, and a large one straight into the file, so there are runs of both sizes. */
export const COMMANDS = {
  'a first run': { prepare: () => project([], 0), args: RUN },
  'a later run': { prepare: () => project([], 1, 8000), args: RUN },
  'an approval': { prepare: () => project([], 2, 400), args: ['review', 'approve', 't.load', '--rule', 'negative'] },
  'a backfill': { prepare: () => project(BACKFILL, 0), args: RUN, groups: YEARS },
  'an undo': { prepare: () => project([], 2, 400), args: ['undo', 't.load'] },
  'a publishing run': { prepare: () => project(["publish to 'out/t.csv'"], 1, 400), args: RUN },
};

export function copyOf(original) {
  const copy = new Project();
  fs.cpSync(original.folder, copy.folder, { recursive: true });
  return copy;
}

const PARTS = {
  t: 'id, day, amount, note',
  t_history: 'id, day, amount, note, valid_from, valid_to',
  t_trapped: 'id, day, amount, _review_id, _status, _file, _line',
};

/** The rows of the table, its history and its trapped rows, each as one sorted text; the runs; and the published file. */
export async function stateOf(project) {
  const tables = (await project.rows('select table_name from information_schema.tables')).flat();
  const selects = [
    ...Object.entries(PARTS).map(([name, columns]) => [name, `concat_ws(',', ${columns}) from ${name}`]),
    ['runs', `concat_ws(',', run, status, undo, report -> 'counts') from _loadspec.runs`],
  ].flatMap(([name, rest]) => (tables.includes(name) ? `select '${name}', ${rest}` : []));
  const found = selects.length > 0 ? await project.rows(selects.join(' union all ')) : [];
  const lines = found.map((row) => row.join(':')).sort();
  const published = fs.existsSync(`${project.folder}/out/t.csv`) && project.read('out/t.csv');
  return {
    rows: lines.filter((line) => !line.startsWith('runs:')).join('\n'),
    runs: lines.filter((line) => line.startsWith('runs:')),
    published: published && published.split('\n').sort().join('\n'),
  };
}

/** Fails unless the state is the old one, the new one, or a backfill's first whole groups, and says which. */
export function judge(state, before, after, groups = []) {
  const { published, ...stored } = state;
  if (state.rows === before.rows) {
    expect(state).toEqual(before);
    return 'old';
  }
  expect([before.published, after.published]).toContain(published);
  if (groups.length === 0) {
    expect(stored).toEqual({ rows: after.rows, runs: after.runs });
    return 'new';
  }
  const upTo = (year) => after.rows.split('\n').filter((line) => Number(/,(\d{4})-/.exec(line)[1]) <= year);
  expect(groups.map((year) => upTo(year).join('\n'))).toContain(state.rows);
  expect(state.runs).toHaveLength(1);
  return state.rows === after.rows ? 'new' : 'groups';
}
