// Where more than a thousand keys repeat, the plain ones are settled without being ranked. Loads that each take a
// third of the keys stay below that, and so are the plain path to compare with.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Project } from './project';

const KEYS = 2400;
const SHARES = [0, 1, 2];
const FILES = ['2024-01-01', '2024-01-02', '2024-01-03'];

const version = fc.record({
  file: fc.constantFrom(...FILES),
  at: fc.constantFrom('', '1', '2', '3'),
  value: fc.constantFrom('a', 'a', 'a', 'b', '', 'bad'),
  gone: fc.constantFrom('n', 'n', 'n', 'n', 'y'),
  note: fc.constantFrom('x', 'y'),
});
const rows = fc
  .sample(fc.array(version, { minLength: 1, maxLength: 4 }), { numRuns: KEYS, seed: 5 })
  .flatMap((versions, id) => versions.map((one) => ({ ...one, id })));

const KINDS = [
  ['strategy upsert', 'date at'],
  ['strategy upsert', 'date at', "delete when gone = 'y'"],
  ['strategy upsert', 'duplicates keep last', 'ignore note, gone'],
  ['strategy upsert', 'date at', 'duplicates keep first'],
  ['strategy upsert', "delete when gone = 'y'", 'column note untracked', 'ignore at'],
  ['strategy upsert', 'date at', 'duplicates keep last', 'column note untracked', 'ignore gone'],
  ['strategy append', 'ignore note, gone, at'],
  ['strategy append', 'duplicates keep last', 'column note untracked', 'ignore gone, at'],
  ['strategy replace by id', 'date at', 'ignore note'],
  ['strategy mirror', 'date at', 'ignore note, gone'],
];

test.each(KINDS.map((clauses) => [clauses.join(', '), clauses]))(
  'ranking would change nothing: %s',
  async (_, clauses) => {
    const from = clauses.includes('strategy mirror') ? "from all 'in/*.csv'" : "from 'in/*.csv'";
    const load = (name, skip) =>
      [
        `load ${name} {`,
        from,
        'key id',
        'limit trapped 100%',
        "trap bad when value = 'bad'",
        `skip other when ${skip}`,
        ...clauses,
        '}\n',
      ].join('\n');
    const project = new Project(
      load('whole', 'id < 0') + SHARES.map((share) => load(`part${share}`, `id % 3 <> ${share}`)).join(''),
    );
    for (const file of FILES) {
      const lines = rows
        .filter((row) => row.file === file)
        .map(({ id, at, value, gone, note }) => [id, at, value, gone, note].join());
      project.write(`in/${file}.csv`, ['id,at,value,gone,note', ...lines].join('\n'));
    }
    const { status, loads } = await project.report();
    expect(status).toBe(0);
    const [whole, ...parts] = loads;
    expect(whole.counts.superseded).toBeGreaterThan(500);
    for (const outcome of ['inserted', 'superseded', 'trapped', 'delete_marks', 'pending'])
      expect(parts.reduce((sum, { counts }) => sum + counts[outcome], 0)).toBe(whole.counts[outcome]);
    // A row's `_row` is its place among all that were read, so it shows which copy won.
    for (const select of [
      'select * exclude (_delivery, _hash) from #',
      'select _file, _line, _rules, _status from #_trapped',
    ]) {
      const of = (name) => select.replace('#', name);
      const united = SHARES.map((share) => of(`part${share}`)).join(' union all ');
      expect(await project.rows(`${of('whole')} order by all`)).toEqual(await project.rows(`${united} order by all`));
    }
  },
);
