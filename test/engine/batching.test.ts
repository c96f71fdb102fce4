// Files that lack a column, which the model in test/model does not have. Only a load with a key keeps its stored values.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Project } from './project';

const row = fc.record({
  id: fc.constantFrom('1', '2', '3', '4', ''),
  v: fc.constantFrom('1', '2', '3', '-1', 'x', ''),
  d: fc.constantFrom('2024-01-01', '2024-01-02', '2024-01-03', ''),
  op: fc.constantFrom('U', 'U', 'U', 'D'),
  note: fc.constantFrom('a', 'b'),
});
const file = fc.record({ rows: fc.array(row, { minLength: 1, maxLength: 6 }), hasNote: fc.boolean() });

const COLUMNS = [
  'column id integer',
  'column v integer',
  'column d date',
  'column note text optional',
  'trap negative when v < 0',
  'limit deletes 100%',
];
const STRATEGIES = {
  'upsert by date': ['strategy upsert', 'key id', 'date d'],
  'upsert with delete marks': ['strategy upsert', 'key id', 'date d', "delete when op = 'D'"],
  'upsert, keeping the last': ['strategy upsert', 'key id', 'duplicates keep last'],
  'append with a key': ['strategy append', 'key id'],
  'replace by, with a key': ['strategy replace by d', 'key id'],
};

function write(project, { rows, hasNote }, index) {
  const names = ['id', 'v', 'd', 'op', ...(hasNote ? ['note'] : [])];
  project.write(`in/${index}.csv`, [names, ...rows.map((values) => names.map((name) => values[name]))].join('\n'));
}

test.each(Object.entries(STRATEGIES))(
  'one run over several files gives the table that several runs give, where some lack a column: %s',
  async (_, clauses) => {
    const property = fc.asyncProperty(fc.array(file, { minLength: 2, maxLength: 4 }), async (files) => {
      const [together, apart] = [0, 1].map(() => Project.of("from 'in/*.csv'", ...clauses, ...COLUMNS));
      for (const [index, content] of files.entries()) {
        write(together, content, index);
        write(apart, content, index);
        await apart.run();
      }
      await together.run();
      const table = 'select id, v, d, op, note from t order by all';
      expect(await together.rows(table)).toEqual(await apart.rows(table));
    });
    await fc.assert(property, { seed: 7, numRuns: Number(process.env.LOADSPEC_TEST_RUNS ?? 6), endOnFailure: true });
  },
);
