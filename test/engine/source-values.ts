import { expect } from 'vitest';
import { Project } from './project';

/** A column's type at the source, its type in the warehouse, and its values: as SQL there, and as DuckDB prints them. */
export type Sample = [source: string, type: string, ...values: [sql: string, printed: string | typeof TRAPPED][]];

export const TRAPPED = Symbol('trapped');

export function projectOn(connection: string, ...clauses: string[]) {
  return new Project(`connection src ${connection}\nload t {\n${clauses.map((clause) => `  ${clause}\n`).join('')}}\n`);
}

/**
 * Loads a table `samples` with a column for each sample and a row for each value: first the values that fit, which go
 * by the quick way, and then the misfits beside them. No value may change between the two.
 */
export async function expectExactValues(project: Project, sql: (text: string) => unknown, samples: Sample[]) {
  const cells = samples
    .flatMap(([, , ...values], column) => values.map(([sql, printed]) => ({ column: `c${column}`, sql, printed })))
    .map((cell, id) => ({ ...cell, id }));
  const insert = (some) =>
    sql(some.map(({ id, column, sql }) => `insert into samples (id, ${column}) values (${id}, ${sql})`).join(';\n'));
  const fits = cells.filter(({ printed }) => printed !== TRAPPED);
  const misfits = cells.filter(({ printed }) => printed === TRAPPED);
  const expectTable = async () => {
    const labelled = samples.map((_, index) => `'c${index}=' || c${index}::varchar`);
    const rows = await project.rows(`select concat(${labelled.join(', ')}) from t order by id`);
    expect(rows.flat()).toEqual(fits.map(({ column, printed }) => `${column}=${String(printed)}`));
    const types = await project.rows(`select column_type from (describe t) where column_name like 'c%'`);
    expect(types.flat()).toEqual(samples.map(([, type]) => type));
  };

  await sql(`create table samples (id integer, ${samples.map(([type], index) => `c${index} ${type}`).join(', ')})`);
  await insert(fits);
  expect((await project.run()).counts).toMatchObject({ read: fits.length, trapped: 0 });
  await expectTable();
  expect((await project.run()).counts).toMatchObject({ read: fits.length, unchanged: fits.length });

  await insert(misfits);
  const { counts } = await project.run();
  expect(await project.rows('select id, _rules from t_trapped order by id::integer')).toEqual(
    misfits.map(({ id, column }) => [String(id), `invalid_${column}`]),
  );
  expect(counts).toMatchObject({ unchanged: fits.length, trapped: misfits.length });
  await expectTable();
}

/** Texts that a careless reader would change. */
export const TEXTS = ['', ' padded ', 'a\nb\r\nc\td', '\\.', '\\N', '\\\\n\\s\\!', `"it's", 1`, '\ufeffZoë 😀', 'NULL'];
