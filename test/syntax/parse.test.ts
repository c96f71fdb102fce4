import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compile } from '../../server/src/analysis/compile';
import { StatementParser } from '../../server/src/syntax/grammar/statements';
import { KEYWORDS } from '../../server/src/syntax/keywords';
import { parse } from '../../server/src/syntax/parse';

const corpus = readFileSync('test/syntax/corpus.load', 'utf8');
const inLoad = (body) => parse(`load t {\n${body}\n}`);
const kindsOf = (tree) => tree.loads[0].clauses.map(({ kind }) => kind);

test("the grammar passes Chevrotain's own checks", () => {
  expect(() => new StatementParser(true)).not.toThrow();
});

describe('a clause goes on over a line break', () => {
  test.each([
    ['inside brackets', 'trap a when x in (\n1\n)'],
    ['inside case', 'trap a when case x\nwhen 1\nthen true\nend'],
    ['inside a text', "trap a when x = 'one\nkey two'"],
    ['after a comma', 'key a, -- why\n\ndate'],
    ['before and, or, when and message', "trap a\nwhen x\n-- why\nand y\nOR z\nmessage 'm'"],
  ])('%s', (_, clause) => {
    const tree = inLoad(`${clause}\nstrategy once`);
    expect(tree.problems).toEqual([]);
    expect(kindsOf(tree)).toHaveLength(2);
  });

  test('and nowhere else', () => {
    expect(inLoad('fix a = 1 +\n2').problems).toHaveLength(2);
  });
});

test('a byte order mark and any line ends read the same', () => {
  const kinds = (text) => parse(text).lines.map(({ statement }) => [statement.kind, statement.broken]);
  expect(kinds(`\uFEFF${corpus.replaceAll('\n', '\r\n')}`)).toEqual(kinds(corpus));
  expect(kinds(corpus.replaceAll('\n', '\r'))).toEqual(kinds(corpus));
});

test('columns called `case` and `end` open and close nothing', () => {
  const tree = inLoad('column case text\nstrategy once\ncolumn end date');
  expect([tree.problems, kindsOf(tree)]).toEqual([[], ['column', 'strategy', 'column']]);
});

describe('recovery', () => {
  test.each([
    'trap a when',
    'trap a when year(d',
    'trap a when x in (1,',
    'trap a when case when x then',
    "trap a when x = 'open",
    'trap a when "open',
    'trap a when x ? y',
    'column a decimal(12,',
    'key a,',
    'link l to t on a,',
    'reconcile by a,',
    'nonsense',
  ])('`%s` costs one error and no other clause', (line) => {
    const tree = inLoad(`${line}\nstrategy upsert\ntrap b when f(x) = 'y'\ncolumn c decimal(1, 0)`);
    expect(tree.problems).toHaveLength(1);
    expect(kindsOf(tree).slice(1)).toEqual(['strategy', 'rule', 'column']);
  });

  test.each([
    ...[
      'from',
      "from 'a' as",
      "from 'a' header",
      "from 'a' footer",
      "from 'a' null",
      "from 'a' sheet",
      'keys',
      'key',
      'date',
    ],
    ...[
      'strategy',
      'strategy replace by',
      'column',
      'column a =',
      'column a format',
      'column a from',
      'ignore',
      'fix a',
    ],
    ...['trap', 'trap a', 'trap a when x message', 'delete', 'duplicates keep', 'limit', 'limit deletes'],
    ...['link', 'link to t on a', 'link l', 'link l to', 'link l to t', 'link l to t on', 'link l to t on a ='],
    ...['keep', 'limit age', 'limit age 3', 'reconcile by', 'reconcile sum', 'reconcile by a sum', 'publish to t'],
    ...['backfill', 'backfill by', 'backfill by a every', 'from oltp.', 'date d lookback'],
    ...[
      'x is',
      'x is not',
      'x is distinct',
      'x not',
      'x between 1',
      'x in',
      'x like',
      'x similar',
      'x::',
      'x[',
      'x.',
    ].map((start) => `trap a when ${start}`),
    ...[
      '-',
      'not',
      'case',
      'case when x',
      'cast(x',
      'interval 1',
      'f(1,',
      'extract(',
      'x at',
      'time with time zone',
    ].map((start) => `fix a = ${start}`),
  ])('`%s` is never taken for a whole clause', (line) => {
    expect(inLoad(line).problems).toHaveLength(1);
  });

  test('a half-written expression keeps what it has, and invents nothing', () => {
    const [rule, column] = inLoad('trap a when year(d) > \ncolumn').loads[0].clauses;
    expect(rule.when).toMatchObject({ operator: '>', left: { kind: 'call' }, right: { kind: 'missing' } });
    expect(column).toMatchObject({ kind: 'column', name: undefined, broken: true });
  });

  test('a load with no closing brace ends at the next load', () => {
    const tree = parse('load a {\nkey x\nload b {\nkey y\n}');
    expect(tree.loads.map(({ clauses, closed }) => [clauses.length, closed])).toEqual([
      [1, false],
      [1, true],
    ]);
    expect(tree.problems).toHaveLength(1);
  });

  test.each([
    ['brackets', '('.repeat(20_000)],
    ['a chain', `x${' or x'.repeat(20_000)}`],
  ])('%s too deep for the stack is one error', (_, expression) => {
    const { diagnostics } = compile(`load t {\nfrom 'a'\nstrategy once\ntrap a when ${expression}\n}`);
    expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining('too deeply')]);
  });

  test('no prefix of a spec gives a flood of errors', () => {
    for (let length = 0; length <= corpus.length; length++) {
      const { problems } = parse(corpus.slice(0, length));
      expect(problems.length, corpus.slice(0, length)).toBeLessThanOrEqual(4);
    }
  });

  test('any text at all compiles, with every diagnostic inside it', () => {
    const piece = fc.oneof(
      fc.constantFrom(...KEYWORDS),
      fc.constantFrom('\n', '\n', "'a'", '"b"', 'x', '1', 'constructor', '__proto__', '::', ...`(){}[],.=<-*'"`),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    const damaged = fc
      .tuple(fc.nat(corpus.length), fc.nat(20), fc.array(piece, { maxLength: 12 }))
      .map(([at, cut, pieces]) => corpus.slice(0, at) + pieces.join(' ') + corpus.slice(at + cut));
    const schemas = new Map([['items', { columns: [{ name: 'id', header: 'id' }] }]]);
    fc.assert(
      fc.property(damaged, (text) =>
        compile(text, schemas).diagnostics.every(({ start, end }) => start >= 0 && start <= end && end <= text.length),
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});
