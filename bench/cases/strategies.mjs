// Every strategy, on its first run and on the next.
import { added, base, change, snapshot } from '../claims.mjs';
import { scripted } from '../scripted.mjs';

const lastWeeks = (rows) => `from (${snapshot(rows)}) where service_date > '2024-11-22'`;

export default [
  scripted('once', { strategy: 'once' }, { first: base }),
  scripted('replace', { strategy: 'replace' }, { first: base, '1% changed': snapshot }),
  scripted('replace by', { strategy: 'replace by service_date', key: '' }, { first: base, '1% again': lastWeeks }),
  scripted('append', { strategy: 'append' }, { first: base, '0.5% new': added }),
  scripted('append, no key', { strategy: 'append', key: '' }, { first: base, '0.5% new': added }),
  scripted('upsert', {}, { first: base, '1% file': change }),
  scripted('mirror', { strategy: 'mirror' }, { first: base, '1% changed': snapshot }),
];
