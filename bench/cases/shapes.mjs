// The same upsert, with keys, columns and values of other kinds.
import { base, change, COLUMNS, readCsv } from '../claims.mjs';
import { scripted } from '../scripted.mjs';

/** `values` is what the files have in place of the usual columns. */
function shaped(name, job, values = '*') {
  const of = (query) => (rows) => `select ${values} from (${query(rows)})`;
  return scripted(name, job, { first: of(base), '1% file': of(change) });
}

const keyed = (type) => ({ columns: { ...COLUMNS, claim_id: type } });

const FILLERS = [
  ['integer', (n) => `pick(claim_id, ${n}, 100000)`],
  ['text', (n) => `'code ' || pick(claim_id, ${n}, 500)`],
  ['decimal(12, 2)', (n) => `(pick(claim_id, ${n}, 100000) / 100)::decimal(12, 2)`],
  ['date', (n) => `service_date - pick(claim_id, ${n}, 900)`],
];
const more = Array.from({ length: 290 }, (_, n) => {
  const [type, valueOf] = FILLERS[n % FILLERS.length];
  return { name: `field_${n}`, type, value: valueOf(n) };
});
const wide = {
  share: 0.05,
  columns: { ...COLUMNS, ...Object.fromEntries(more.map(({ name, type }) => [name, type])) },
};
const wideValues = `*, ${more.map(({ name, value }) => `${value} as ${name}`)}`;

const european = {
  written: `delimiter ';', dateformat '%d.%m.%Y'`,
  read: (file) => `(select * replace (replace(replace(amount, '.', ''), ',', '.')::decimal(12, 2) as amount)
    from ${readCsv(file, { ...COLUMNS, amount: 'text' }, `, delim = ';', dateformat = '%d.%m.%Y'`)})`,
};

export default [
  shaped('undeclared columns', { declared: {}, read: (file) => `read_csv('${file}')` }),
  shaped('text key', keyed('text'), `* replace ('CLM-' || lpad(claim_id::text, 10, '0') as claim_id)`),
  shaped('composite key', { key: 'region, provider_id, claim_id' }),
  shaped('random key', keyed('uuid'), '* replace (md5(claim_id::text)::uuid as claim_id)'),
  shaped('300 columns', wide, wideValues),
  shaped('300 undeclared columns', { ...wide, declared: {}, read: (file) => `read_csv('${file}')` }, wideValues),
  shaped(
    'long text with line breaks',
    { share: 0.5 },
    `* replace (repeat('Seen on ' || service_date || ', and said "' || note || '" of the café.' || chr(10), 1 + pick(claim_id, 16, 12)) || 'Ends.' as note)`,
  ),
  shaped(
    'European spellings',
    european,
    `* replace (translate(format('{:,.2f}', amount::double), ',.', '.,') as amount)`,
  ),
  shaped('20% trapped', {}, '* replace (if(pick(claim_id, 17, 5) = 0, 140, score) as score)'),
];
