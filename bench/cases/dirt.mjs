// Large files with the few flaws that real extracts have.
import { base, change, claims, snapshot } from '../claims.mjs';
import { scripted } from '../scripted.mjs';

const withRepeats = (every) => (rows) =>
  `${base(rows)} union all ${claims(rows, 1, `from range(0, ${rows}, ${every}) as t(i)`)}`;

const withBreaks = (query) => (rows) =>
  `select * replace (if(claim_id % 1000 = 999, note || chr(10) || 'See above.', note) as note) from (${query(rows)})`;

export default [
  scripted('5% of the keys twice', {}, { first: withRepeats(20) }),
  scripted('every key twice', { share: 0.5 }, { first: withRepeats(1) }),
  scripted('a few line breaks', {}, { first: withBreaks(base), '1% file': withBreaks(change) }),
  scripted(
    'mirror, line breaks',
    { strategy: 'mirror' },
    { first: withBreaks(base), '1% changed': withBreaks(snapshot) },
  ),
];
