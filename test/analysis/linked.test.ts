import { expect, test } from 'vitest';
import { loadWith, OTHER_LOADS, reportOf, schemasWith, WAREHOUSE } from './snippets';

const PERSON = 'link person to people on claim_id = person_id';
const DETAIL = 'link detail to lines on claim_id';
const HISTORY = 'strategy mirror\nkey claim_id\nkeep history';

const reportOn = (clauses, schemas?) => reportOf(loadWith(clauses) + OTHER_LOADS, schemas);
const named = (name, clauses) => `${loadWith(clauses).replace('load t', `load ${name}`)}\n`;

/** Each with the codes that it must give, and no others. */
const WRONG_CLAUSES = [
  // Sources
  ['from t', 'reads-itself'],
  ['link same to t_trapped on claim_id', 'reads-itself'],
  ["from query 'select * from lines, t'", 'reads-itself'],
  ['from peple', 'unknown-table'],
  ["from query 'from people join line using (id)'", 'unknown-table'],
  ['link old to lines_history on claim_id', 'unknown-table'],
  ['from claims.csv', 'unknown-connection'],
  ['from query select 1', 'syntax'],
  ["from query ' '", 'empty-query'],
  ["from each people delimiter ';'", 'misplaced-scope not-a-file'],
  ["from all query 'select 1' header none", 'misplaced-scope not-a-file'],
  ['from people\ncolumn origin = file_name', 'not-a-file'],
  ["from query 'select count(*) as n'\ndate file_date", 'not-a-file'],
  ['from other\nkey file_name', 'not-a-file'],
  ['from people\nkey ssn', 'unknown-column'],
  ['from adults\ntrap x when aeg > 1 or name is null', 'unknown-column unknown-column'],
  ['from people\ncolumn initial = 1', 'column-clash'],
  // Links
  [`${PERSON}\n${DETAIL.replace('detail', 'Person')}`, 'duplicate-link'],
  ['link raw to lines on claim_id', 'reserved-name'],
  ['link to lines on claim_id', 'syntax'],
  ['link detail to lines on claim_id and line', 'syntax'],
  ['link detail to lines on detail.claim_id = claim_id', 'syntax'],
  ['link detail\ntrap x when exists(detail) or detail.price > 0', 'syntax'],
  ['link person to people on claim_id', 'unknown-linked-column'],
  ['link person to people on clam_id = persn_id', 'unknown-column unknown-linked-column'],
  [`${DETAIL}\nignore claim_id`, 'ignored-column'],
  ['link p to people on id = person_id\ncolumn a = p.name\ncolumn b = p.born\ncolumn id = 1', 'used-before-computed'],
  ['link p to people on id = person_id\ncolumn id = p.score', 'used-before-computed'],
  // Linked values
  [`${PERSON}\ntrap x when persn.name = people.name or exists(persons)`, 'unknown-link unknown-link unknown-link'],
  ['trap x when not exists(provider)', 'unknown-link'],
  [`${PERSON}\ntrap x when person.nmae = person.ssn`, 'unknown-linked-column unknown-linked-column'],
  ['link n to notes on claim_id\ncolumn a = n.author', 'unknown-linked-column'],
  [`${PERSON}\ntrap x when person is null`, 'link-as-value'],
  [`${DETAIL}\ncolumn a = detail.price`, 'many-linked-rows'],
  ['link was to people_history on claim_id = person_id\ncolumn a = was.name', 'many-linked-rows'],
  [`${PERSON}\nfix score = person.score + person.score`, 'fix-reads-link'],
  [`${PERSON}\nstrategy upsert\nkey claim_id\nfix score = 0 when not exists(person)`, 'fix-reads-link'],
  // Aggregates
  [`${DETAIL}\ncolumn a = sum(raw.amount) + count(amount) + count(*)`, 'aggregate aggregate aggregate'],
  [`${DETAIL}\ncolumn a = exists(detail.price)`, 'aggregate'],
  [`${DETAIL}\ncolumn a = median(amount)`, 'aggregate'],
  [`${DETAIL}\ncolumn a = sum(detial.price)`, 'unknown-link'],
  [`${DETAIL}\ncolumn a = min(detail.price, 0)`, 'argument-count'],
  [`${DETAIL}\ncolumn a = sum(detail.price / count(detail))`, 'nested-aggregate'],
  [`${DETAIL}\n${PERSON}\ncolumn a = sum(detail.price * person.score)`, 'mixed-links'],
  // History, groups and age
  ['keep history', 'wrong-strategy'],
  [`${HISTORY}\ncolumn valid_to = 1`, 'column-clash'],
  ['from people_history\nstrategy mirror\nkey person_id\nkeep history\nignore valid_to', 'column-clash'],
  [`${PERSON}\nstrategy replace by person.name, raw.amount`, 'not-stored not-stored'],
  [`${DETAIL}\nreconcile by count(detail), source.score`, 'not-stored not-stored'],
  ['reconcile by scroe sum amuont, score, Score', 'unknown-column unknown-column duplicate-column'],
  ['reconcile by score summ amount', 'syntax'],
  ['column score text\nreconcile sum score', 'invalid-sum-column'],
  ['backfill by servce_date every week', 'unknown-column invalid-period'],
  ['column amount double\nbackfill by amount', 'invalid-backfill-column'],
  ['column score integer\nbackfill by score every year', 'invalid-backfill-column'],
  ['limit age 0 huors', 'invalid-limit invalid-limit'],
  ['limit age 1 month', 'invalid-limit'],
  [`${HISTORY}\nkeep history\nreconcile\nreconcile`, 'repeated-clause repeated-clause'],
  ['limit age 1 day\nlimit age 2 days\nbackfill by score\nbackfill by score', 'repeated-clause repeated-clause'],
];

const WRONG_SPECS = [
  [named('a', 'from b') + named('b', "from query 'from c'") + named('c', 'link x to a on id'), 'load-cycle'],
  [named('a', HISTORY) + named('a_history', ''), 'reserved-name'],
  [named('a', `${HISTORY}\ndate valid_from`), 'column-clash'],
];

const REPORTS = [
  ...WRONG_CLAUSES.map(([text, codes]) => [text, codes, reportOn(text, WAREHOUSE)]),
  ...WRONG_SPECS.map(([text, codes]) => [text.trim(), codes, reportOf(text)]),
];

test.each(REPORTS)('%j gives %s', (_, codes, report) => {
  expect(report.map((line) => line.split(' ')[1]).join(' ')).toBe(codes);
});

test('each mistake is named, at its place, with the way past it', async () => {
  const sections = REPORTS.map(([text, , report]) => [text, ...report.map((line) => `  => ${line}`)].join('\n'));
  await expect(`${sections.join('\n\n')}\n`).toMatchFileSnapshot('linked.snapshot.txt');
});

test.each([
  `${PERSON}\ncolumn a = Person.Initial || person.PersonId\ntrap x when not exists(PERSON)`,
  `${DETAIL}\ntrap x when amount <> sum(detail.price * raw.score) or count(detail) > count(detail.price)`,
  'link detail to lines on claim_id, score = line\ncolumn a = detail.price',
  'link n to notes on claim_id\ncolumn a = n.note',
  'link x to elsewhere on claim_id = anything\ncolumn a = x.whatever',
  'link held to people_trapped on claim_id = person_id\ncolumn a = max(held._status)',
  'link score to people on score = person_id\ncolumn a = score + score.score + count(score)',
  'link p to people on id = person_id\ntrap x when not exists(p)\ncolumn id = 1\ncolumn a = p.name',
  `${PERSON}\nstrategy replace\nfix score = person.score`,
  'from adults\ntrap x when age > 120 or born is null',
  'from people_history\nkey person_id, valid_from',
  "from query 'select file_name, 1 as x from elsewhere'\nkey file_name, anything",
  'from elsewhere\ncolumn file_name text\nkey file_name',
  'column year integer = year(service_date)\nbackfill by year\nreconcile by year sum amount, year',
  'column valid_from = 1',
])('no complaint about %j', (clauses) => {
  expect(reportOn(clauses, WAREHOUSE)).toEqual([]);
  expect(reportOn(clauses)).toEqual([]);
});

test('without schemas, linked columns are taken on trust, and keys still count', () => {
  expect(reportOn(`${DETAIL}\ncolumn a = detail.anything`)).toEqual([expect.stringContaining('many-linked-rows')]);
});

test.each(['column since from "valid_from"', 'ignore valid_from', 'ignore others'])(
  "%j makes room for history's columns",
  (clause) => {
    const schemas = schemasWith(['claim_id', 'valid_from']);
    expect(reportOf(loadWith(HISTORY), schemas)).toEqual([expect.stringContaining('column-clash')]);
    expect(reportOf(loadWith(`${HISTORY}\n${clause}`), schemas)).toEqual([]);
  },
);

test('a load may be called `a_history` where `a` keeps none', () => {
  expect(reportOf(named('a', 'from a_history') + named('a_history', ''))).toEqual([]);
});
