import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { describeSources } from '../../server/src/operations/describe';
import { SAMPLE_SPECS } from '../syntax/samples';
import { askEverything } from './everything';

/** A load that has only half its name lacks `{`, `from` and `strategy`, and that half may be taken. */
const MOST_ERRORS = 4;

const REMOTE = `connection dw redshift env 'DW_URL' stage 's3://b/in'
load t {
  strategy upsert
  key id
  from dw.sales."Order Lines"
  date changed lookback 3 days
  keys from dw query 'select 1'
  publish to dw.copy
  publish to 'a.csv'
}
`;

test.each([...SAMPLE_SPECS, { path: 'remote.load', text: REMOTE }])(
  '$path can be worked on after each letter',
  async ({ path, text }) => {
    const schemas = new Map(Object.entries(await describeSources({ path: resolve(path), text })));
    for (let length = 0; length <= text.length; length++) {
      const prefix = text.slice(0, length);
      const { spans, errors } = askEverything(prefix, schemas);
      expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= length)).length, prefix).toBe(0);
      expect(errors.length, `${prefix}\n${errors.map(({ message }) => message).join('\n')}`).toBeLessThanOrEqual(
        MOST_ERRORS,
      );
    }
  },
);
