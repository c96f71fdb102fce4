// A long `in` list of texts is searched by an index of its own, and must answer as short ones do.
import { expect, test } from 'vitest';
import { Project } from './project';

const quoted = (texts) => texts.map((text) => `'${text.replaceAll("'", "''")}'`).join(', ');
const range = (length, valueOf) => Array.from({ length }, (_, index) => valueOf(index));

const CODES = [...range(300, (index) => `C${index * 3}`), "O'Neil", 'é', '😀', 'a.b', 'C3'];
const DAYS = range(84, (index) => `2024-${1 + (index % 12)}-${1 + (index % 7)}`);

test.each([
  ['a text', 'code', CODES, 304],
  ['an expression', 'upper(code)', CODES, 303],
  ['a test of a list', `if(code in (${quoted(CODES)}), 'C0', code)`, CODES, 304],
  ['a date, which the texts spell otherwise', 'day', DAYS, 84],
])('%s is found in a long list as in its short parts', async (_, operand, texts, found) => {
  const parts = range(Math.ceil(texts.length / 20), (part) => texts.slice(part * 20, part * 20 + 20));
  const project = Project.of(
    "from 'a.csv'",
    'strategy replace',
    'column day date',
    `column whole = ${operand} in (${quoted(texts)})`,
    `column negated = ${operand} not in (${quoted(texts)})`,
    `column parted = ${parts.map((part) => `${operand} in (${quoted(part)})`).join(' or ')}`,
  );
  const codes = [...range(900, (index) => `C${index}`), "O'Neil", 'é', 'e', '😀', 'a.b', 'axb', 'c3', 'c6', ''];
  const dayOf = (index) => (index < 366 ? new Date(Date.UTC(2024, 0, 1 + index)).toISOString().slice(0, 10) : '');
  project.write('a.csv', `id,code,day\n${codes.map((code, index) => `${index},${code},${dayOf(index)}\n`).join('')}`);
  await project.run();
  expect(
    await project.rows(`select count(*), count(*) filter (whole), count(*) filter (whole is distinct from parted
      or negated is distinct from (not parted)) from t`),
  ).toEqual([[String(codes.length), String(found), '0']]);
});
