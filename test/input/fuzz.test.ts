// LOADSPEC_FUZZ_SPECS=100000 is the long mode, and LOADSPEC_FUZZ_SEED picks other cases.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../server/src/analysis/compile';
import { NamePattern } from '../../server/src/analysis/pattern';
import { meaningOf } from '../../server/src/pipeline/columns/meaning';
import { dateOf } from '../../server/src/sources/pattern';
import { format } from '../../server/src/syntax/format/format';
import { askEverything } from '../ide/everything';
import { SPECS } from './specs';

const { LOADSPEC_FUZZ_SPECS, LOADSPEC_FUZZ_SEED } = process.env;
const numRuns = Math.ceil(Number(LOADSPEC_FUZZ_SPECS ?? 1000) / Object.keys(SPECS).length);
const settings = { seed: Number(LOADSPEC_FUZZ_SEED ?? 1), numRuns };
const options = LOADSPEC_FUZZ_SPECS ? { timeout: 0 } : {};

/** Asking all that an editor can costs ten times as much as the rest. */
const cursor = fc.noBias(fc.oneof({ weight: 9, arbitrary: fc.constant(undefined) }, fc.nat()));

function essenceOf(text: string, { plan, tree, diagnostics } = compile(text)) {
  return {
    plan: meaningOf(plan),
    comments: tree.comments.map(({ start, end }) => text.slice(start, end).trimEnd()),
    diagnostics: diagnostics.map(({ code }) => code),
  };
}

test.for(Object.entries(SPECS))('%s raise no exception, and formatting keeps them', options, ([name, specs]) => {
  let formattable = 0;
  const property = fc.property(specs, cursor, (text, place) => {
    const spec = compile(text);
    const spans =
      place === undefined ? spec.diagnostics : askEverything(text, new Map(), place % (text.length + 1)).spans;
    expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= text.length))).toEqual([]);
    const formatted = format(text);
    expect(formatted === undefined).toBe(spec.tree.problems.length > 0);
    if (formatted === undefined) return;
    formattable++;
    expect(essenceOf(formatted)).toEqual(essenceOf(text, spec));
    expect(format(formatted)).toBe(formatted);
  });
  fc.assert(property, settings);
  if (name !== 'token soup') expect(formattable / numRuns).toBeGreaterThan(0.1);
});

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const between = fc.constantFrom('', '', '-', '_', '.', ' ', 'T', '(+', 'É');
const fields = fc
  .tuple(fc.constantFrom('Y', 'y'), fc.constantFrom('md', 'bd', 'Bd', 'j'), fc.constantFrom('', 'H', 'HM', 'HMS'))
  .chain((codes) => fc.shuffledSubarray([...codes.join('')], { minLength: codes.join('').length }));

test('a date that is written into a name by a pattern is read back', options, () => {
  const dates = fc.date({ min: new Date('1969-01-01Z'), max: new Date('2068-12-31Z'), noInvalidDate: true });
  const property = fc.property(fc.noBias(dates), fields, between, fc.boolean(), (date, codes, gap, isApart) => {
    const [Y, m, d, H, M, S] = date.toISOString().split(/\D/);
    const day = Math.floor((date.getTime() - Date.UTC(Number(Y))) / 86_400_000) + 1;
    const B = MONTHS[Number(m) - 1];
    const texts = { Y, m, d, H, M, S, B, b: B.slice(0, 3), y: Y.slice(2), j: String(day).padStart(3, '0') };
    const pattern = new NamePattern(`a*_{${codes.map((code) => `%${code}`).join(isApart ? `}${gap}{` : gap)}}?*.csv`);
    const name = `Ab_c_${codes.map((code) => texts[code]).join(gap)}😀.CSV`.normalize('NFD');
    const clock = [...'HMS'].map((code) => (codes.includes(code) ? texts[code] : '00'));
    expect(dateOf(pattern.match(name))).toBe(`${Y}-${m}-${d} ${clock.join(':')}`);
  });
  fc.assert(property, settings);
});

test('any pattern takes any name, and matches as its plain regular expression does', options, () => {
  const sources = { '*': '.*?', '?': '.', '{%d}-': '(\\d{1,2})-', '{%H%M}-': '\\d{4}-', a: 'a', 1: '1', '.': '\\.' };
  const pieces = fc.array(fc.constantFrom(...Object.keys(sources)), { maxLength: 5 });
  const names = fc.string({ unit: fc.constantFrom(...'1112--A.😀'), maxLength: 8 });
  const junk = fc.string({ unit: fc.constantFrom(...'{}{}%%*?\\/[(YmdbjZ1\0\ud800') });
  const property = fc.property(pieces, names, junk, (pattern, name, odd) => {
    const expected = new RegExp(`^${pattern.map((piece) => sources[piece]).join('')}$`, 'iu').exec(name);
    const parts = new NamePattern(pattern.join('')).match(name);
    expect(parts && (parts.d ?? 'no day')).toBe(expected ? (expected.slice(1).at(-1) ?? 'no day') : undefined);
    expect(() => dateOf(new NamePattern(odd).match(name) ?? {})).not.toThrow();
  });
  fc.assert(property, { ...settings, numRuns: numRuns * 10 });
});

test.each([
  [`${'*1'.repeat(100)}x`, '1'.repeat(255)],
  [`${'{%d}?'.repeat(100)}x`, '1'.repeat(255)],
  ['{%Y}{%m}{%d}', '2024111'],
])('a pattern neither backtracks without end nor guesses, case %#', (pattern, name) => {
  expect(new NamePattern(pattern).match(name)).toBeUndefined();
});
