import fc from 'fast-check';
import { expect, test } from 'vitest';
import { converted, quickCast } from '../../server/src/pipeline/convert/convert';
import { shortcut } from '../../server/src/pipeline/convert/shortcuts';
import { study, studyIfPlain } from '../../server/src/pipeline/convert/study';
import { literalList } from '../../server/src/sql/quote';
import { withSession } from '../../server/src/warehouse/engine';

const sample = (pattern) => fc.sample(fc.stringMatching(pattern), { seed: 7, numRuns: 1500 });
const NUMBERS = sample(/^-?[0-9]{1,4}([.,][0-9]{3}){0,2}[.,][0-9]{1,4}$/);
const MOMENTS = sample(/^[0-3][0-9][./][01][0-9][./][02]0[0-9]{2}( [0-2][0-9]:[0-6][0-9](:[0-6]0)?)?$/);

test.each([
  ['DECIMAL(9,3)', NUMBERS, { habits: { comma: 1 } }],
  ['DECIMAL(9,2)', NUMBERS, { habits: { point: 1 } }],
  ['DECIMAL(9,3)', NUMBERS, { habits: { comma: 1, point: 2 } }],
  ['DECIMAL(18,3)', NUMBERS, { decimal: ',' }],
  ['DECIMAL(18,3)', NUMBERS, { decimal: ',', style: 'inferred' }],
  ['DECIMAL(18,3)', NUMBERS, { decimal: '.', style: 'inferred' }],
  ['DATE', MOMENTS, { habits: { dayFirst: 1, monthFirst: 2 } }],
  ['TIMESTAMP', MOMENTS, { habits: { monthFirst: 1 }, style: 'inferred' }],
  ['TIMESTAMP', MOMENTS, { formats: ['%d/%m/%Y %H:%M', '%m/%d/%Y %H:%M'] }],
])('a shortcut to %s gives what the exact route does (%#)', async (type, texts, more) => {
  const reading = { type, style: 'declared', formats: [], habits: {}, ...more };
  const [found] = await withSession((session) =>
    session.rows(
      `select count(short) as taken, list(t) filter (short is not null and short is distinct from exact) as wrong
       from (select t, ${shortcut('t', reading)} as short, ${converted('t', quickCast('t', type), reading)} as exact
         from unnest(${literalList(texts)}) as texts(t), range(1, 3) as files(_file))`,
    ),
  );
  expect(found.wrong).toBeNull();
  expect(found.taken).toBeGreaterThan(10);
});

test('values that pass for plain have no habit but the one that the full study finds', async () => {
  const texts = [...NUMBERS, ...MOMENTS]
    .filter((_, index) => index % 30 === 0)
    .concat(sample(/^-?[0-9]{0,4}(\.[0-9]{0,5})?$/).slice(0, 150))
    .concat(sample(/^20[0-9]{2}-[01][0-9]-[0-3][0-9]([ T]1[0-9]:00(:00\.5)?)?$/).slice(0, 50));
  await withSession(async (session) => {
    const valuesOf = (some) =>
      `select text as name, 1 as _file, text, true as matters from unnest(${literalList(some)}) as texts(text)`;
    const plain = [];
    for (const text of texts) plain.push(...((await studyIfPlain(session, valuesOf([text]))) ?? []));
    expect(plain.filter(({ point }) => point === 1).length).toBeGreaterThan(10);
    expect(plain.length).toBeLessThan(texts.length);
    const full = await study(session, valuesOf(plain.map(({ name }) => name)), undefined);
    const none = { comma: null, dayFirst: null, monthFirst: null, currency: null, twoWay: null };
    for (const { name, point } of plain)
      expect(full.find((one) => one.name === name)).toMatchObject({ ...none, point });
  });
});
