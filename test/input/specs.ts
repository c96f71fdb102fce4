// Three ways to make the text of a spec at random.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { KEYWORDS } from '../../server/src/syntax/keywords';
import { tokenize } from '../../server/src/syntax/tokens';
import { SAMPLE_SPECS } from '../syntax/samples';

const split = (text: string) => text.split(' ');

/** Each `<rule>` stands for one of its forms, the simplest first. */
const GRAMMAR: Record<string, string[]> = {
  name: split(
    'a b t u id Date key end message load sum query each to on optional others İß 名前 file_name __proto__ constructor "a\u00a0b" """" "" "end"',
  ),
  text: split(
    "'a' '' 'it''s' '--' 'a\n\n\tb' '}' '%d/%m/%Y' '%' ',' 'UTC' '\0' '\x1b[2J\u202e' '\ud800' 'postgres://a:b@c/d'",
  ),
  path: [
    ...split("'a.csv' 'in/*.json' '{%Y/%m}/**/?.xlsx' '$A/../b.parquet' '${A}\\{%q' 's3://b/{%b}*' '[(+.csv'"),
    '<text>',
  ],
  number: split('1 0 1. .5 1e3 1_000 1e999 100 99999999999999999999'),
  type: [
    'text',
    'INT',
    'date',
    'json',
    'decimal ( <number> , <number> )',
    'double precision',
    'time ( 3 ) with time zone',
    '<name>',
  ],
  operator: split('+ - * ** ^ / // % -> ->> || AND or = == <> != < >= ~ !~ like ILIKE'),
  value: [
    ...split('<name> <name> <number> <text> NULL true current_date'),
    ...['<name> . <name>', 'raw . <name>', '<value> <operator> <value>', '<value> <operator> <value>', '( <value> )'],
    ...['- <value>', '+ <value>', 'not <value>', '<value> :: <type>', 'cast ( <value> as <type> )', '<type> <text>'],
    ...['[ <values> ]', '[ ]', '<value> [ <value> ]', '<value> [ <value> : <value> ]', '<name> ( <values> )'],
    ...['exists ( <name> )', 'sum ( <value> )', 'coalesce ( <values> )', 'extract ( year from <value> )'],
    ...['trim ( leading <value> from <value> )', 'position ( <value> in <value> )', '<value> at time zone <text>'],
    ...['<value> is not null', '<value> isnull', '<value> is distinct from <value>', '<value> not in ( <values> )'],
    ...['<value> between <number> and <value>', '<value> like <text> escape <text>', '<value> similar to <text>'],
    ...['interval <number> days', 'interval <text>', 'interval ( <value> ) hour'],
    ...['case when <value> then <value> end', 'case <value> when <value> then <value> else <value> end'],
  ],
  values: ['<value>', '<value> , <values>'],
  option: [
    'ragged',
    'as csv',
    'header <number>',
    'header none',
    'footer <number>',
    'null <text> , <text>',
    'except <path>',
    ...split('delimiter encoding decimal timezone sheet at').map((word) => `${word} <text>`),
  ],
  source: [
    '<path>',
    'each <path> <option>',
    'all <path> <option> <option>',
    '<name>',
    '<name> . <name>',
    "query 'from t, u'",
    '<name> query <text>',
  ],
  strategy: ['once', 'replace', 'replace by <values>', 'append', 'upsert', 'mirror'],
  clause: [
    ...['key <name>', 'key <name> , optional <name>', 'date <name>', 'date <name> lookback <number> days'],
    ...['column <name>', 'column <name> <type> required', 'column <name> <type> format <text> from <text> untracked'],
    ...['column <name> = <value>', 'column <name> <type> = <value>', 'ignore <name> , <name>', 'keys from <source>'],
    ...[
      'link <name> to <name> on <name> , <name> = <name>',
      'fix <name> = <value>',
      'fix <name> = <value> when <value>',
    ],
    ...['skip <name> when <value>', 'TRAP <name> when <value> message <text>', 'delete when <value>', 'keep history'],
    ...[
      'duplicates keep last',
      'limit deletes <number> %',
      'limit age <number> hours',
      'backfill by <name> every year',
    ],
    ...['reconcile', 'reconcile by <values> sum <name>', 'publish to <path>', 'publish to <name> . <name> . <name>'],
  ],
  clauses: ['<clause>', '<clause> \n <clauses>'],
  load: ['load <name> { \n from <source> \n strategy <strategy> \n <clauses> \n }', 'load <name> { <clauses> }'],
  top: [
    '<load>',
    '<load>',
    'warehouse <path>',
    'review in <path>',
    'connection <name> postgres env <text>',
    'connection <name> redshift <text> stage <path>',
  ],
  spec: ['<load>', '<top> \n <load>', '<top> \n <top> \n <load>'],
};

const choices = fc.array(fc.noBias(fc.nat(9999)), { minLength: 10, maxLength: 100, size: 'max' });

/** Where the choices run out it takes the simplest forms, so fewer choices make a smaller spec. */
const grammatical = choices.map((numbers) => {
  let next = 0;
  const expand = (form: string): string =>
    form.replace(/<(\w+)>/g, (_, rule) => expand(GRAMMAR[rule][(numbers[next++] ?? 0) % GRAMMAR[rule].length]));
  return expand('<spec>');
});

const GAPS = [' ', ' ', ' ', '', '   ', '\t', '\u00a0', '\n', '\r', '\r\n\n\n', " -- it's \n", '\n--\n'];

/** Other white space and comments between the tokens: line breaks only where they cannot end a clause. */
function scrambled([text, numbers]: [string, number[]]): string {
  const { tokens } = tokenize(text);
  const after = ({ image }, index: number) => {
    const gap = GAPS[numbers[index % numbers.length] % GAPS.length];
    const mayBreak = /^[,([{\n]$/.test(image) || /^(and|or|when|[)\]{])$/i.test(tokens[index + 1]?.image ?? '');
    return mayBreak || (/^\W$/.test(image) && gap === '') ? gap : gap.replace(/^$|[^]*[\r\n]/, ' ');
  };
  return tokens.map((token, index) => token.image + after(token, index)).join('');
}

const piece = fc.oneof(
  fc.constantFrom(...KEYWORDS),
  fc.constantFrom(...['name', 'text', 'number', 'operator'].flatMap((rule) => GRAMMAR[rule])),
  fc.constantFrom(...'\n\n\n\r()[]{},.:;\'"\uFEFF\u2028', '--', '::', 'load t {', ''),
  fc.string({ unit: 'binary', maxLength: 3 }),
);

const soup = fc
  .tuple(
    fc.constantFrom('', 'load t {\n', 'load t {\nfix a ='),
    fc.array(piece, { maxLength: 40, size: 'max' }),
    fc.constantFrom(' ', ' ', ''),
  )
  .map(([start, pieces, gap]) => [start, ...pieces].join(gap));

const known = fc.constantFrom(readFileSync('test/syntax/corpus.load', 'utf8'), ...SAMPLE_SPECS.map(({ text }) => text));

/** Each edit puts a piece in the place of up to three words or signs. */
const mutated = fc
  .tuple(
    fc.oneof(known, grammatical),
    fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(3), piece), { minLength: 1, maxLength: 3 }),
  )
  .map(([text, edits]) => {
    const words = text.match(/\w+|[^]/g);
    for (const [place, length, insert] of edits) words.splice(place % words.length, length, insert);
    return words.join('');
  });

export const SPECS = {
  'token soup': soup,
  'mutated specs': mutated,
  'specs from the grammar': grammatical,
  'specs with other spacing': fc.tuple(fc.oneof(grammatical, grammatical, known), choices).map(scrambled),
};
