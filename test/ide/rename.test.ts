import { describe, expect, test } from 'vitest';
import { lower } from '../../server/src/analysis/compile';
import { Names } from '../../server/src/ide/names';
import { rename } from '../../server/src/ide/rename';
import { schemasWith } from '../analysis/snippets';
import { Project } from '../engine/project';

/** Renames what stands at the `|`. */
function renamed(marked, name, haveRun = [], schemas?) {
  return rename(new Names(lower(marked.replace('|', '')), schemas), marked.indexOf('|'), name, new Set(haveRun));
}

test.each([
  [
    'load t { link |l to u on id\ntrap l when exists(l) or l.l }',
    'load t { link n to u on id\ntrap l when exists(n) or n.l }',
  ],
  ['load t { column |a = 1\nfix b = a }', 'load t { column n = 1\nfix b = n }'],
  ['load t { column |a date -- c\nkey a }', 'load t { column n date from "a" -- c\nkey n }'],
  ['load t { column |a from "B", "N" required }', 'load t { column n from "a", "B" required }'],
  ['load t { key |a -- c\n}', 'load t { key n -- c\ncolumn n from "a"\n}'],
  ["load t { from 'x' header none\ncolumn |a }", "load t { from 'x' header none\ncolumn n }"],
  ['load t { column |a = 1\nlink l to u on a }', 'load t { column n = 1\nlink l to u on n = a }'],
  ['load t { column |a = 1 }\nload u { link l to t on a }', 'load t { column n = 1 }\nload u { link l to t on a = n }'],
  [
    'load t { column |a = 1 }\nload u { from t\nlink l to t on a\ncolumn b from "a" }',
    'load t { column n = 1 }\nload u { from t\nlink l to t on n\ncolumn b from "n" }',
  ],
  [
    'load |t { keep history }\nload u { from t_history }\nload v { from query \'from "t", u join t\' }',
    'load n { keep history }\nload u { from n_history }\nload v { from query \'from "n", u join n\' }',
  ],
])('%j', (marked, text) => {
  expect(renamed(marked, 'n')).toEqual({ text, consequences: [] });
});

test('the header is written as the file has it, the name is quoted where it must be, and the layout is kept', () => {
  const spec = 'load t {\n  column |claim_id text\n  column b        text\n}\n';
  expect(renamed(spec, 'case', [], schemasWith(['Claim ID', 'b'])).text).toBe(
    'load t {\n  column "case" text from "Claim ID"\n  column b      text\n}\n',
  );
});

test.each([
  ['load t { key |a, b }', 'B', 'already has a column `B`'],
  ['load t { key |a }', 'unnamed', 'already has a column `unnamed`'],
  ['load t { key |a }\nload u { from t\ncolumn c = 1 }', 'c', '`u` already has a column `c`'],
  ['load |t {}\nload u {}', 'u', 'already a load called `u`'],
  ['load |t { from other }', 'other', 'already reads another table'],
  ['load t { trap |r when a }', 'missing_key', 'built-in trap'],
  ['load t { trap |r when a }', 'two words', 'letters, digits'],
  ['load t { key |a }', '--', 'needs a letter'],
  ['load t { key |file_name }', 'n', 'built in'],
  ['load t { ignore |a }', 'n', 'is ignored'],
  ['load t { from |other }', 'n', 'does not come from a load'],
  ['load t { |key a }', 'n', 'Only connections, loads'],
  ['load t { key |a\nfix = a }', 'n', 'syntax errors'],
])('%j cannot become %s', (marked, name, reason) => {
  expect(() => renamed(marked, name, [], schemasWith(['a', 'b', 'unnamed']))).toThrow(reason);
});

test.each([
  ['load |t {}', ['The table `t` keeps its name']],
  ['load t { key k\ntrap |r when a }', ['will come up for review again']],
  ['load t { key k\nwarn |r when a }', []],
  ['load t { strategy upsert\ncolumn |c = 1 }', ['drops the stored values of `c`']],
  ['load t { strategy mirror\ncolumn |c = 1 }', []],
  ['load t { key k\ncolumn k = upper(|a) }', ['will have to be rebuilt']],
  ["load t { key |a }\nload u { from query 'select a from t' }", ['The query of `u` has `a`']],
  ["load |t {}\nload u { from query 'select t.a from t' }", ['keeps its name', 'The query of `u` has `t`']],
])('once it has run, %j warns of %j', (marked, warnings) => {
  expect(renamed(marked, 'n', ['t']).consequences).toEqual(warnings.map((warning) => expect.stringContaining(warning)));
});

describe('the next run does as the rename says', () => {
  const SPEC = `load t {
  from '*.csv'
  strategy upsert
  key id
  column twice = amount * 2
  trap big when amount > 100
}
load u {
  from t
  strategy append
  key id
}`;

  async function decidedAndRenamed(from, to) {
    const project = new Project(SPEC).write('1.csv', 'id,Amount,note\n1,5,a\n2,500,a\n');
    await project.run();
    await project.cli('review', 'approve', 't.load', '--rule', 'big');
    await project.run();
    project.write('t.load', renamed(SPEC.replace(from, `|${from}`), to, ['t', 'u']).text);
    return project;
  }
  const LATER_VERSION = 'id,Amount,note\n2,500,b\n';

  test.each([
    ['amount', 'net', 'id, net, twice'],
    ['id\n', 'code', 'code, amount, twice'],
    ['twice', 'doubled', 'id, amount, doubled'],
  ])('%j keeps its values and decisions as %s, also downstream', async (from, to, columns) => {
    const project = await decidedAndRenamed(from, to);
    const { loads } = await project.write('2.csv', LATER_VERSION).report();
    expect(loads).toMatchObject([{ error: null, counts: { updated: 1, pending: 0 } }, { error: null }]);
    for (const table of ['t', 'u']) {
      expect(await project.rows(`select ${columns} from ${table} order by 1`)).toEqual([
        ['1', '5', '10'],
        ['2', '500', '1000'],
      ]);
    }
  });

  test("a rule's decided rows stay decided, and their later versions come up again", async () => {
    const project = await decidedAndRenamed('big', 'large');
    expect((await project.run('--full')).counts).toMatchObject({ rows: 2, pending: 0 });
    expect((await project.write('2.csv', LATER_VERSION).run()).counts).toMatchObject({ pending: 1 });
  });

  test('a load starts a new table, and renaming it back takes up the old one', async () => {
    const project = await decidedAndRenamed('t {', 'fresh');
    expect((await project.run()).counts).toMatchObject({ rows: 1, pending: 1 });
    expect((await project.write('t.load', SPEC).run()).counts).toMatchObject({ rows: 2, pending: 0 });
  });
});
