import { expect, test } from 'vitest';
import { check, lower } from '../../server/src/analysis/compile';
import { checkRemoteTables, schemasIn } from '../../server/src/ide/catalogs';
import { complete } from '../../server/src/ide/completion';
import { fixesFor } from '../../server/src/ide/fixes';
import { graphOf } from '../../server/src/ide/graph';
import { hoverAt } from '../../server/src/ide/hover';
import { Names } from '../../server/src/ide/names';
import { rename } from '../../server/src/ide/rename';

const tableOf = (name, isView = false) => ({
  name,
  isView,
  columns: [
    { name: 'claimid', header: 'ClaimId', type: 'bigint' },
    { name: 'amount', header: 'amount', type: 'decimal(12, 2)' },
  ],
  primaryKey: ['claimid'],
});
const tables = [tableOf(['public', 'claims']), tableOf(['sales', 'Order *Lines*']), tableOf(['sales', 'open'], true)];
const catalogs = new Map([['oltp', { product: 'PostgreSQL 16.2', fetchedAt: '2030-01-02T03:04:05.000Z', tables }]]);

/** `¦` marks the cursor. */
function know(clauses, top = '') {
  const marked = `connection oltp postgres env 'URL'\nconnection app sqlite 'a.db'\n${top}\nload t {\n${clauses}\n}\n`;
  const spec = lower(marked.replace('¦', ''));
  const schemas = new Map(schemasIn(catalogs, spec.plan.loads));
  return { spec, schemas, catalogs, samples: new Map(), offset: marked.indexOf('¦') };
}

test.each([
  ['from ¦', '', ['oltp', 'app', 'each', 'all', 'query']],
  ['from oltp.¦', '', ['claims', 'public', 'sales']],
  ['keys from oltp.Sales.o¦', '', ['"Order *Lines*"', 'open']],
  ['from app.¦', '', []],
  ['from oltp ¦', '', ['query']],
  ['from other ¦', '', ['decimal', 'timezone']],
  ['from oltp.claims ¦', '', ['decimal', 'timezone']],
  ['from oltp.claims\ndate ¦', '', ['claimid', 'amount']],
  ['from oltp.claims\ndate d ¦', '', ['lookback']],
  ["from 'a.csv'\ndate d ¦", '', []],
  ['publish to ¦', '', ['oltp']],
  ['publish to oltp.¦', '', ['public', 'sales']],
  ['', 'connection c ¦', ['postgres', 'redshift', 'mysql', 'sqlite', 'duckdb']],
  ['', "connection c redshift env 'A' role 'arn:' ¦", ['stage']],
  ['', "connection c mysql env 'A' ¦", []],
])('completion in %j %j', (clauses, top, expected) => {
  const { spec, offset, schemas } = know(clauses, top);
  const { items } = complete(spec.text, offset, schemas, undefined, catalogs);
  expect(items.map(({ label, insert }) => insert ?? label)).toEqual(expected);
});

test.each([
  ['from ol¦tp.claims', 'with 2 tables and 1 view, as of 2030-01-02 03:04 UTC'],
  ['from a¦pp.claims', 'Test Connection fetches'],
  ['from oltp.sales."Order¦ *Lines*"', String.raw`**sales\.Order \*Lines\*** table`],
  ['from oltp.CLAIMS\nkey claim_¦id', "**claimid** bigint, in the table's primary key"],
  ['from oltp.claims\ndate d look¦back 1 day', 'late commits'],
])('hover in %j', (clauses, expected) => {
  const knowledge = know(clauses);
  expect(hoverAt(knowledge, knowledge.offset)).toMatchObject({ markdown: expect.stringContaining(expected) });
});

test.each([
  ['from oltp.sale.open\nstrategy replace', 'warning', 'Change to `sales.open`'],
  ['from oltp.claims\nstrategy replace\nwarn w when amuont > 1', 'warning', 'Change to `amount`'],
  ['from oltp.claims\nstrategy mirror', 'error', 'Add `key claimid`'],
])('fetched tables find the mistake in %j, and its fix', (clauses, severity, title) => {
  const knowledge = know(clauses);
  const found = [...check(knowledge.spec, knowledge.schemas), ...checkRemoteTables(knowledge.spec.tree, catalogs)];
  expect(found).toMatchObject([{ severity }]);
  expect(fixesFor(knowledge, found[0])).toMatchObject([{ title }]);
});

const USES =
  "from ol¦tp.oltp\nstrategy upsert\nkey oltp\nkeys from OLTP query 'oltp'\npublish to oltp.copy\npublish to 'a.csv'";

test('a connection has a definition and uses, and is renamed in all', () => {
  const { spec, offset } = know(USES);
  const names = new Names(spec);
  expect(names.definitionOf(names.at(offset)[0].entity)).toMatchObject({ start: 'connection '.length });
  const { text, consequences } = rename(names, offset, 'main', new Set(['t']));
  expect(text).toBe(spec.text.replace(/(?<=(connection|from|to) )oltp/gi, 'main'));
  expect(consequences).toEqual([]);
  expect(() => rename(names, offset, 'app', new Set())).toThrow('already a connection');
});

test('the picture has the tables of databases, and the targets', () => {
  expect(graphOf(know(USES).spec.tree).edges.map(({ from, label, to }) => `${from}, ${label}, ${to}`)).toEqual([
    'database oltp.oltp, from, load t',
    'database oltp, keys from query, load t',
    'load t, publish, target oltp.copy',
    'load t, publish, target a.csv',
  ]);
});
