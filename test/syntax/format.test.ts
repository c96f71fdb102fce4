import { expect, test } from 'vitest';
import { format } from '../../server/src/syntax/format/format';
import { SAMPLE_SPECS } from './samples';

const inLoad = (lines) => `load t {\n${lines.replace(/^(?=.)/gm, '  ')}\n}\n`;

test.each([
  ['key a ,optional b', 'key a, optional b'],
  ['COLUMN Amount DECIMAL ( 12,2 ) REQUIRED', 'column Amount decimal(12, 2) required'],
  ['Date Date', 'date Date'],
  ['limit deletes 20 %', 'limit deletes 20%'],
  ['fix a=-b%2- -c*-(d)', 'fix a = -b % 2 - -c * -(d)'],
  ['fix a = - - b', 'fix a = - -b'],
  ['fix a = end-CASE WHEN b THEN-1 END-1', 'fix a = end - case when b then -1 end - 1'],
  ['fix a = Upper (raw . a :: text) [1]||[ 1,2 ] [1]', 'fix a = Upper(raw.a::text)[1] || [1, 2][1]'],
  ['delete when not(a)and b in(1)or cast (c as boolean)', 'delete when not (a) and b in (1) or cast(c as boolean)'],
  ["fix a = extract (YEAR from date'2024-01-01')", "fix a = extract(YEAR from date '2024-01-01')"],
  ["from   'two  spaces -- no comment'   --as  it is  ", "from 'two  spaces -- no comment' --as  it is"],
])('%s', (written, formatted) => {
  expect(format(inLoad(written))).toBe(inLoad(formatted));
});

test('neighbouring clauses of a family line up, across comments but not across blank lines', () => {
  const aligned = inLoad(`link a      to people on id
link longer to b      on id
column id     bigint
-- Between.
column 名前   text
column amount = 1
column a_name_with_nothing_after_it

column b text
fix  a      = 1 when b
fix  amount = 2
trap x      when a
warn longer when b
skip a_name_on_a_line_of_its_own
  when c`);
  expect(format(aligned.replace(/ +/g, ' '))).toBe(aligned);
});

test('a clause keeps its line breaks, and is indented by its brackets', () => {
  const indented = inLoad(`fix a = case
  -- Why.
  when b in (
    1, -- one
    2
  ) then 0
end
  when c
  and d`);
  expect(format(indented.replace(/^ +/gm, ''))).toBe(indented);
});

test('braces get their lines, and blank lines are single', () => {
  const written = "\n\nload a\n{\n\nfrom 'x'\n\n\n\nkey k\n-- Last.\n\n} load b { key k } -- End.\n-- After.";
  expect(format(written)).toBe(
    "load a {\n  from 'x'\n\n  key k\n  -- Last.\n}\n\nload b {\n  key k\n} -- End.\n\n-- After.\n",
  );
  expect(format('load a -- Why.\n  {\n}')).toBe('load a -- Why.\n{\n}\n');
});

test('line ends, a byte order mark and the lines of a text are kept', () => {
  expect(format("\uFEFFload a {\r\nfrom query 'a \n   b'\r\n}")).toBe(
    "\uFEFFload a {\r\n  from query 'a \n   b'\r\n}\r\n",
  );
});

test.each(['load t {\nkey a', "load t {\nfrom 'a\n}", 'load t {\nfix a =\n}', 'key a'])('%j is left alone', (text) => {
  expect(format(text)).toBeUndefined();
});

test.each(SAMPLE_SPECS)('$path is what comes of it with its layout taken away', ({ text }) => {
  const squeezed = text.replace(/('[^']*'|--.*)|^ +|( ) +/gm, '$1$2');
  expect(squeezed).not.toBe(text);
  expect(format(squeezed)).toBe(text);
});

test.each([
  ['a text of several lines before an index', "load t {\n  fix a = 'x\ny' [1]\n}\n"],
  ['a spec that indenting would take past its limit', `load t {\n${`--${'x'.repeat(96)}\n`.repeat(10_000)}}\n`],
  ['an endless name', inLoad(`column ${'a'.repeat(500_000)} text${'\ncolumn b text'.repeat(2000)}`)],
])('%s stays readable', (_, text) => {
  expect(format(text) === text).toBe(true);
});
